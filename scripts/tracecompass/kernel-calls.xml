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
    <!-- CPUs has the tid that runs on each; Tasks has every task; Threads has those with a row. -->
    <location id="cpu">
      <stateAttribute type="constant" value="CPUs"/>
      <stateAttribute type="eventField" value="cpu"/>
    </location>
    <location id="task">
      <stateAttribute type="constant" value="Tasks"/>
      <stateAttribute type="eventField" value="tid"/>
    </location>
    <location id="childTask">
      <stateAttribute type="constant" value="Tasks"/>
      <stateAttribute type="eventField" value="child_tid"/>
    </location>
    <location id="previousTask">
      <stateAttribute type="constant" value="Tasks"/>
      <stateAttribute type="eventField" value="prev_tid"/>
    </location>
    <location id="runningTask">
      <stateAttribute type="constant" value="Tasks"/>
      <stateAttribute type="query">
        <stateAttribute type="location" value="cpu"/>
      </stateAttribute>
    </location>
    <location id="thread">
      <stateAttribute type="constant" value="Threads"/>
      <stateAttribute type="eventField" value="tid"/>
    </location>
    <location id="previous">
      <stateAttribute type="constant" value="Threads"/>
      <stateAttribute type="eventField" value="prev_tid"/>
    </location>
    <location id="running">
      <stateAttribute type="constant" value="Threads"/>
      <stateAttribute type="query">
        <stateAttribute type="location" value="cpu"/>
      </stateAttribute>
    </location>
    <eventHandler eventName="sched_process_fork">
      <stateChange>
        <stateAttribute type="location" value="childTask"/>
        <stateAttribute type="constant" value="Creator"/>
        <stateValue type="eventField" value="parent_tid"/>
      </stateChange>
    </eventHandler>
    <!-- After a late start, only the library knows the creators. -->
    <eventHandler eventName="threadline:statedump_thread">
      <stateChange>
        <stateAttribute type="location" value="task"/>
        <stateAttribute type="constant" value="Creator"/>
        <stateValue type="eventField" value="creator_tid"/>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="task"/>
        <stateAttribute type="constant" value="Name"/>
        <stateValue type="eventField" value="name"/>
      </stateChange>
    </eventHandler>
    <eventHandler eventName="sched_switch">
      <stateChange>
        <stateAttribute type="location" value="cpu"/>
        <stateValue type="eventField" value="next_tid"/>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="runningTask"/>
        <stateAttribute type="constant" value="Name"/>
        <stateValue type="eventField" value="next_comm"/>
      </stateChange>
      <!-- A row shows the first value of Name, so a new name replaces the old one in place. -->
      <stateChange>
        <if>
          <condition>
            <stateAttribute type="location" value="previousTask"/>
            <stateAttribute type="constant" value="HasRow"/>
            <stateValue type="int" value="1"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="location" value="previous"/>
          <stateAttribute type="constant" value="Name"/>
          <stateValue type="eventField" value="prev_comm" update="true"/>
        </then>
      </stateChange>
      <stateChange>
        <if>
          <condition>
            <stateAttribute type="location" value="previousTask"/>
            <stateAttribute type="constant" value="HasRow"/>
            <stateValue type="int" value="1"/>
          </condition>
        </if>
        <then>
          <!-- From 256 up, depending on the kernel, the state marks pre-emption. -->
          <if>
            <or>
              <condition>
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
            <stateAttribute type="location" value="runningTask"/>
            <stateAttribute type="constant" value="HasRow"/>
            <stateValue type="int" value="1"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="location" value="running"/>
          <stateAttribute type="constant" value="State"/>
          <stateValue type="int" value="$RUNNING"/>
        </then>
      </stateChange>
    </eventHandler>
    <eventHandler eventName="sched_waking">
      <stateChange>
        <if>
          <condition>
            <stateAttribute type="location" value="task"/>
            <stateAttribute type="constant" value="HasRow"/>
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
            <stateAttribute type="location" value="task"/>
            <stateAttribute type="constant" value="HasRow"/>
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
            <stateAttribute type="location" value="task"/>
            <stateAttribute type="constant" value="HasRow"/>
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
        <stateAttribute type="location" value="task"/>
        <stateAttribute type="constant" value="HasRow"/>
        <stateValue type="null"/>
      </stateChange>
    </eventHandler>
    <!-- "tid" gives the vtid context. Without that, the caller is what the kernel runs on the CPU. -->
    <eventHandler eventName="lttng_ust_cyg_profile*:func_entry">
      <stateChange>
        <if>
          <condition operator="ne">
            <field name="tid"/>
            <stateValue type="null"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="location" value="cpu"/>
          <stateValue type="eventField" value="tid" forcedType="long"/>
        </then>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="runningTask"/>
        <stateAttribute type="constant" value="HasRow"/>
        <stateValue type="int" value="1"/>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="running"/>
        <stateAttribute type="constant" value="Tid"/>
        <stateValue type="query">
          <stateAttribute type="location" value="cpu"/>
        </stateValue>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="running"/>
        <stateAttribute type="constant" value="Creator"/>
        <stateValue type="query">
          <stateAttribute type="location" value="runningTask"/>
          <stateAttribute type="constant" value="Creator"/>
        </stateValue>
      </stateChange>
      <stateChange>
        <if>
          <condition>
            <stateAttribute type="location" value="running"/>
            <stateAttribute type="constant" value="Name"/>
            <stateValue type="null"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="location" value="running"/>
          <stateAttribute type="constant" value="Name"/>
          <stateValue type="query" update="true">
            <stateAttribute type="location" value="runningTask"/>
            <stateAttribute type="constant" value="Name"/>
          </stateValue>
        </then>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="running"/>
        <stateAttribute type="constant" value="State"/>
        <stateValue type="int" value="$RUNNING"/>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="running"/>
        <stateAttribute type="constant" value="Calls"/>
        <stateValue type="eventField" value="addr" stack="push"/>
      </stateChange>
    </eventHandler>
    <eventHandler eventName="lttng_ust_cyg_profile*:func_exit">
      <stateChange>
        <if>
          <condition operator="ne">
            <field name="tid"/>
            <stateValue type="null"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="location" value="cpu"/>
          <stateValue type="eventField" value="tid" forcedType="long"/>
        </then>
      </stateChange>
      <stateChange>
        <if>
          <condition>
            <stateAttribute type="location" value="runningTask"/>
            <stateAttribute type="constant" value="HasRow"/>
            <stateValue type="int" value="1"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="location" value="running"/>
          <stateAttribute type="constant" value="Calls"/>
          <stateValue type="null" stack="pop"/>
        </then>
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
