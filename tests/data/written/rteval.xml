<?xml version="1.0" encoding="UTF-8"?>
<rteval version="3.9">
  <run_info days="0" hours="0" minutes="0" seconds="1">
    <date>2026-03-02</date>
    <time>09:00:00</time>
  </run_info>
  <SystemInfo>
    <uname>
      <node>board</node>
      <kernel is_RT="1">6.12.0-rt</kernel>
      <arch>x86_64</arch>
    </uname>
  </SystemInfo>
  <Measurements measurecpus="0-1">
    <cyclictest command_line="cyclictest -i100 -qmu -h 3500 -p95 -t2 -a0-1">
      <system description="(2 cores) Some processor">
        <statistics>
          <samples>2000</samples>
          <minimum unit="us">2</minimum>
          <maximum unit="us">41</maximum>
          <mean unit="us">2.972</mean>
        </statistics>
        <histogram nbuckets="3500">
          <bucket index="2" value="100"/>
          <bucket index="3" value="1898"/>
          <bucket index="9" value="1"/>
          <bucket index="41" value="1"/>
        </histogram>
      </system>
      <core id="0" priority="95">
        <statistics>
          <samples>1000</samples>
          <minimum unit="us">2</minimum>
          <maximum unit="us">9</maximum>
          <mean unit="us">2.906</mean>
        </statistics>
        <histogram nbuckets="3500">
          <bucket index="2" value="100"/>
          <bucket index="3" value="899"/>
          <bucket index="9" value="1"/>
        </histogram>
      </core>
      <core id="1" priority="95">
        <statistics>
          <samples>1000</samples>
          <minimum unit="us">3</minimum>
          <maximum unit="us">41</maximum>
          <mean unit="us">3.038</mean>
        </statistics>
        <histogram nbuckets="3500">
          <bucket index="3" value="999"/>
          <bucket index="41" value="1"/>
        </histogram>
      </core>
    </cyclictest>
  </Measurements>
</rteval>
