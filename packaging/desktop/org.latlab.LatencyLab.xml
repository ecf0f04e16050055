<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-latlab">
    <comment>Latency Lab runs</comment>
    <sub-class-of type="application/gzip"/>
    <icon name="latlab"/>
    <glob pattern="*.latlab"/>
  </mime-type>
</mime-info>
