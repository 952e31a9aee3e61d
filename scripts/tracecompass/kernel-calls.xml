<?xml version="1.0" encoding="UTF-8"?>
<!--
  SPDX-License-Identifier: MIT

  The traced threads, nested under their creators, each with its scheduling state and its call
  stack. For an experiment of a kernel trace and a user-space trace; that needs no vtid context.
-->
<tmfxml xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
        xsi:noNamespaceSchemaLocation="xmlDefinition.xsd">
  <stateProvider id="threadline.kernel.calls" version="1">
    <head>
      <traceType id="org.eclipse.linuxtools.tmf.core.experiment.generic"/>
      <label value="Threadline: calls and scheduling"/>
    </head>
    <definedValue name="RUNNING" value="1"/>
    <definedValue name="WAITING_FOR_CPU" value="2"/>
    <definedValue name="BLOCKED" value="3"/>
    <!-- "tid" is the field of that name, else the vtid context, else what runs on the CPU. -->
    <location id="thread">
      <stateAttribute type="constant" value="Threads"/>
      <stateAttribute type="eventField" value="tid"/>
    </location>
    <location id="child">
      <stateAttribute type="constant" value="Threads"/>
      <stateAttribute type="eventField" value="child_tid"/>
    </location>
    <location id="previous">
      <stateAttribute type="constant" value="Threads"/>
      <stateAttribute type="eventField" value="prev_tid"/>
    </location>
    <location id="next">
      <stateAttribute type="constant" value="Threads"/>
      <stateAttribute type="eventField" value="next_tid"/>
    </location>

    <!-- A row shows the first value of Name, so a new name replaces the old one in place. -->
    <eventHandler eventName="sched_process_fork">
      <stateChange>
        <stateAttribute type="location" value="child"/>
        <stateAttribute type="constant" value="Creator"/>
        <stateValue type="eventField" value="parent_tid"/>
      </stateChange>
    </eventHandler>
    <eventHandler eventName="threadline:thread_start">
      <stateChange>
        <stateAttribute type="location" value="thread"/>
        <stateAttribute type="constant" value="Tid"/>
        <stateValue type="eventField" value="tid"/>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="thread"/>
        <stateAttribute type="constant" value="Creator"/>
        <stateValue type="eventField" value="creator_tid"/>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="thread"/>
        <stateAttribute type="constant" value="Name"/>
        <stateValue type="eventField" value="name" update="true"/>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="thread"/>
        <stateAttribute type="constant" value="Traced"/>
        <stateValue type="int" value="1"/>
      </stateChange>
      <!-- The view lists the threads that have a State, even an unknown one. -->
      <stateChange>
        <if>
          <condition>
            <stateAttribute type="location" value="thread"/>
            <stateAttribute type="constant" value="State"/>
            <stateValue type="null"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="location" value="thread"/>
          <stateAttribute type="constant" value="State"/>
          <stateValue type="null"/>
        </then>
      </stateChange>
    </eventHandler>
    <eventHandler eventName="threadline:statedump_thread">
      <stateChange>
        <stateAttribute type="location" value="thread"/>
        <stateAttribute type="constant" value="Tid"/>
        <stateValue type="eventField" value="tid"/>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="thread"/>
        <stateAttribute type="constant" value="Creator"/>
        <stateValue type="eventField" value="creator_tid"/>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="thread"/>
        <stateAttribute type="constant" value="Name"/>
        <stateValue type="eventField" value="name" update="true"/>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="thread"/>
        <stateAttribute type="constant" value="Traced"/>
        <stateValue type="int" value="1"/>
      </stateChange>
      <stateChange>
        <if>
          <condition>
            <stateAttribute type="location" value="thread"/>
            <stateAttribute type="constant" value="State"/>
            <stateValue type="null"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="location" value="thread"/>
          <stateAttribute type="constant" value="State"/>
          <stateValue type="null"/>
        </then>
      </stateChange>
    </eventHandler>
    <eventHandler eventName="sched_switch">
      <stateChange>
        <stateAttribute type="location" value="previous"/>
        <stateAttribute type="constant" value="Name"/>
        <stateValue type="eventField" value="prev_comm" update="true"/>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="next"/>
        <stateAttribute type="constant" value="Name"/>
        <stateValue type="eventField" value="next_comm" update="true"/>
      </stateChange>
      <stateChange>
        <if>
          <condition>
            <stateAttribute type="location" value="previous"/>
            <stateAttribute type="constant" value="Traced"/>
            <stateValue type="int" value="1"/>
          </condition>
        </if>
        <then>
          <if>
            <!-- From 256 up, depending on the kernel, the state marks pre-emption. -->
            <or>
              <condition operator="eq">
                <field name="prev_state"/>
                <stateValue type="long" value="0"/>
              </condition>
              <condition operator="ge">
                <field name="prev_state"/>
                <stateValue type="long" value="256"/>
              </condition>
            </or>
          </if>
          <then>
            <stateAttribute type="location" value="previous"/>
            <stateAttribute type="constant" value="State"/>
            <stateValue type="int" value="$WAITING_FOR_CPU"/>
          </then>
          <else>
            <stateAttribute type="location" value="previous"/>
            <stateAttribute type="constant" value="State"/>
            <stateValue type="int" value="$BLOCKED"/>
          </else>
        </then>
      </stateChange>
      <stateChange>
        <if>
          <condition>
            <stateAttribute type="location" value="next"/>
            <stateAttribute type="constant" value="Traced"/>
            <stateValue type="int" value="1"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="location" value="next"/>
          <stateAttribute type="constant" value="State"/>
          <stateValue type="int" value="$RUNNING"/>
        </then>
      </stateChange>
    </eventHandler>
    <eventHandler eventName="sched_waking">
      <stateChange>
        <if>
          <condition>
            <stateAttribute type="location" value="thread"/>
            <stateAttribute type="constant" value="Traced"/>
            <stateValue type="int" value="1"/>
          </condition>
        </if>
        <then>
          <if>
            <condition>
              <stateAttribute type="location" value="thread"/>
              <stateAttribute type="constant" value="State"/>
              <stateValue type="int" value="$BLOCKED"/>
            </condition>
          </if>
          <then>
            <stateAttribute type="location" value="thread"/>
            <stateAttribute type="constant" value="State"/>
            <stateValue type="int" value="$WAITING_FOR_CPU"/>
          </then>
        </then>
      </stateChange>
    </eventHandler>
    <eventHandler eventName="sched_process_exit">
      <stateChange>
        <if>
          <condition>
            <stateAttribute type="location" value="thread"/>
            <stateAttribute type="constant" value="Traced"/>
            <stateValue type="int" value="1"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="location" value="thread"/>
          <stateAttribute type="constant" value="State"/>
          <stateValue type="null"/>
        </then>
      </stateChange>
      <stateChange>
        <if>
          <condition>
            <stateAttribute type="location" value="thread"/>
            <stateAttribute type="constant" value="Traced"/>
            <stateValue type="int" value="1"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="location" value="thread"/>
          <stateAttribute type="constant" value="Calls"/>
          <stateValue type="null" stack="popAll"/>
        </then>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="thread"/>
        <stateAttribute type="constant" value="Traced"/>
        <stateValue type="null"/>
      </stateChange>
    </eventHandler>
    <eventHandler eventName="lttng_ust_cyg_profile*:func_entry">
      <stateChange>
        <stateAttribute type="location" value="thread"/>
        <stateAttribute type="constant" value="Tid"/>
        <stateValue type="eventField" value="tid"/>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="thread"/>
        <stateAttribute type="constant" value="Traced"/>
        <stateValue type="int" value="1"/>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="thread"/>
        <stateAttribute type="constant" value="State"/>
        <stateValue type="int" value="$RUNNING"/>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="thread"/>
        <stateAttribute type="constant" value="Calls"/>
        <stateValue type="eventField" value="addr" stack="push"/>
      </stateChange>
    </eventHandler>
    <eventHandler eventName="lttng_ust_cyg_profile*:func_exit">
      <stateChange>
        <stateAttribute type="location" value="thread"/>
        <stateAttribute type="constant" value="Calls"/>
        <stateValue type="null" stack="pop"/>
      </stateChange>
    </eventHandler>
  </stateProvider>

  <timeGraphView id="threadline.kernel.calls.view">
    <head>
      <analysis id="threadline.kernel.calls"/>
      <label value="Threadline: calls and scheduling"/>
    </head>
    <definedValue name="Running" value="1" color="#009e73"/>
    <definedValue name="Waiting for a CPU" value="2" color="#e69f00"/>
    <definedValue name="Blocked" value="3" color="#bbbbbb"/>
    <entry path="Threads/*">
      <display type="constant" value="State"/>
      <id type="constant" value="Tid"/>
      <parent type="constant" value="Creator"/>
      <name type="constant" value="Name"/>
      <entry path="Calls/*" displayText="true">
        <display type="self"/>
      </entry>
    </entry>
  </timeGraphView>
</tmfxml>
