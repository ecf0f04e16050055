<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.latlab.LatencyLab</id>
  <name>Latency Lab</name>
  <summary>Measure, explain and tune the latency of Linux boards</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>GPL-3.0-or-later AND MIT</project_license>
  <description>
    <p>
      Latency Lab tells whether a Linux board meets a deadline, why it does not, and which change
      fixes that. It connects over SSH, runs latency tests under load, draws their histograms live
      and keeps every run. The board needs only a shell.
    </p>
    <p>
      For teaching there are an inverted pendulum that only real latency topples, a course, and
      emulated boards to practise on.
    </p>
  </description>
  <launchable type="desktop-id">org.latlab.LatencyLab.desktop</launchable>
  <provides>
    <binary>latlab</binary>
    <mediatype>application/x-latlab</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
