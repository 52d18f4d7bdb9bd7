<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%level %logger{0}: %message%n%ex{2}</pattern>
    </encoder>
  </appender>
  <!-- The tests make statements and starts fail, and check the exceptions themselves. -->
  <root level="OFF">
    <appender-ref ref="console"/>
  </root>
  <logger name="io.bloomgate" level="${bloomgate.log:-ERROR}"/>
</configuration>
