<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-tideline-workspace">
    <comment>Tideline workspace</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="tideline"/>
    <glob pattern="*.tideline"/>
    <!-- SQLite keeps the application_id at byte 68. The priority is above that of its own type. -->
    <magic priority="60">
      <match type="string" offset="0" value="SQLite format 3">
        <match type="string" offset="68" value="TIDE"/>
      </match>
    </magic>
  </mime-type>
</mime-info>
