<?xml version="1.0" encoding="UTF-8"?>
<!--
  SPDX-License-Identifier: MIT

  Threads nested under their creators, each with its call stack. For a user-space trace in the
  direct encoding, with the vtid and procname contexts.
-->
<tmfxml xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
        xsi:noNamespaceSchemaLocation="xmlDefinition.xsd">
  <stateProvider id="threadline.thread.tree" version="1">
    <head>
      <traceType id="org.eclipse.linuxtools.lttng2.ust.tracetype"/>
      <label value="Threadline: thread tree"/>
    </head>
    <location id="thread">
      <stateAttribute type="constant" value="Threads"/>
      <stateAttribute type="eventField" value="tid"/>
    </location>
    <location id="caller">
      <stateAttribute type="constant" value="Threads"/>
      <stateAttribute type="eventField" value="context._vtid"/>
    </location>

    <!-- A row shows the first value of Name, so a new name replaces the old one in place. -->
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
        <stateAttribute type="constant" value="Life"/>
        <stateValue type="eventField" value="name"/>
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
        <stateAttribute type="constant" value="Life"/>
        <stateValue type="eventField" value="name"/>
      </stateChange>
    </eventHandler>
    <eventHandler eventName="threadline:thread_name">
      <stateChange>
        <stateAttribute type="location" value="thread"/>
        <stateAttribute type="constant" value="Name"/>
        <stateValue type="eventField" value="name" update="true"/>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="thread"/>
        <stateAttribute type="constant" value="Life"/>
        <stateValue type="eventField" value="name"/>
      </stateChange>
    </eventHandler>
    <eventHandler eventName="threadline:thread_end">
      <stateChange>
        <stateAttribute type="location" value="thread"/>
        <stateAttribute type="constant" value="Life"/>
        <stateValue type="null"/>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="thread"/>
        <stateAttribute type="constant" value="Calls"/>
        <stateValue type="null" stack="popAll"/>
      </stateChange>
    </eventHandler>
    <eventHandler eventName="lttng_ust_cyg_profile*:func_entry">
      <!-- A thread that only the stock library traced has no events but these. -->
      <stateChange>
        <if>
          <condition>
            <stateAttribute type="location" value="caller"/>
            <stateAttribute type="constant" value="Tid"/>
            <stateValue type="null"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="location" value="caller"/>
          <stateAttribute type="constant" value="Name"/>
          <stateValue type="eventField" value="context._procname" update="true"/>
        </then>
      </stateChange>
      <stateChange>
        <if>
          <condition>
            <stateAttribute type="location" value="caller"/>
            <stateAttribute type="constant" value="Tid"/>
            <stateValue type="null"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="location" value="caller"/>
          <stateAttribute type="constant" value="Life"/>
          <stateValue type="eventField" value="context._procname"/>
        </then>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="caller"/>
        <stateAttribute type="constant" value="Tid"/>
        <stateValue type="eventField" value="context._vtid"/>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="caller"/>
        <stateAttribute type="constant" value="Calls"/>
        <stateValue type="eventField" value="addr" stack="push"/>
      </stateChange>
    </eventHandler>
    <eventHandler eventName="lttng_ust_cyg_profile*:func_exit">
      <stateChange>
        <stateAttribute type="location" value="caller"/>
        <stateAttribute type="constant" value="Calls"/>
        <stateValue type="null" stack="pop"/>
      </stateChange>
    </eventHandler>
  </stateProvider>

  <timeGraphView id="threadline.thread.tree.view">
    <head>
      <analysis id="threadline.thread.tree"/>
      <label value="Threadline: thread tree"/>
    </head>
    <entry path="Threads/*" displayText="true">
      <display type="constant" value="Life"/>
      <id type="constant" value="Tid"/>
      <parent type="constant" value="Creator"/>
      <name type="constant" value="Name"/>
      <entry path="Calls/*" displayText="true">
        <display type="self"/>
      </entry>
    </entry>
  </timeGraphView>
</tmfxml>
