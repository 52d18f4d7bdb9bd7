package io.bloomgate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.lang.module.Configuration;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordModuleTest {
  @Test
  void recordInANamedModuleMustBeExportedOrOpened(@TempDir Path directory) throws Exception {
    Path descriptor = directory.resolve("module-info.java");
    Path source = directory.resolve("Keys.java");
    Path classes = directory.resolve("classes");
    Files.writeString(descriptor, "module shop { exports shop.keys; }");
    Files.writeString(
        source,
        "package shop.keys; public class Keys { public record Shown(int id) {} record Hidden(int id) {} }");
    String[] arguments = {"-proc:none", "-d", "" + classes, "" + descriptor, "" + source};
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments)).isZero();
    ModuleLayer boot = ModuleLayer.boot();
    Configuration modules =
        boot.configuration().resolve(ModuleFinder.of(classes), ModuleFinder.of(), Set.of("shop"));
    ModuleLayer.Controller layer =
        ModuleLayer.defineModulesWithOneLoader(modules, List.of(boot), getClass().getClassLoader());
    ClassLoader loader = layer.layer().findLoader("shop");
    var shown = loader.loadClass("shop.keys.Keys$Shown").asSubclass(Record.class);
    var hidden = loader.loadClass("shop.keys.Keys$Hidden").asSubclass(Record.class);
    byte[] seven = Codec.int32().encode(7);

    assertThat(Codec.record(shown).decode(seven)).hasToString("Shown[id=7]");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Codec.record(hidden))
        .withMessageContaining("add \"opens shop.keys to io.bloomgate.core;\" to module shop");
    layer.addOpens(hidden.getModule(), "shop.keys", Codec.class.getModule());
    assertThat(Codec.record(hidden).decode(seven)).hasToString("Hidden[id=7]");
  }
}
