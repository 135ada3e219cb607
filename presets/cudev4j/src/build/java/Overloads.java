import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes the drop-in classes' overloads from templates: {@code Overloads TEMPLATES OUTPUT}.
 *
 * <p>A template is Java, but for these lines:
 *
 * <ul>
 *   <li>{@code #include FILE}
 *   <li>{@code #each A/B: X/Y Z/W} repeats each later method that names A or B, with X and Y in
 *       their places, and then with Z and W.
 *   <li>{@code #defaults one-by-one} leaves out one more default in each shorter overload, as
 *       OpenCV's Java API does. Otherwise there is one shorter overload, as JavaCPP makes.
 *   <li>{@code # [static] TYPE NAME(TYPE NAME [= DEFAULT], ...) -> EXPRESSION} is a method.
 * </ul>
 */
final class Overloads {
  private static final Pattern METHOD =
      Pattern.compile("# (static )?(\\S+) (\\w+)\\((.*?)\\) -> (.*)");

  private final List<String> output = new ArrayList<>();
  private final List<List<String>> repeats = new ArrayList<>();
  private final Set<String> signatures = new HashSet<>();
  private boolean oneByOne;

  private Overloads() {}

  public static void main(String[] arguments) throws IOException {
    Path templates = Path.of(arguments[0]);
    try (Stream<Path> files = Files.walk(templates)) {
      for (Path template : files.filter(file -> file.toString().endsWith(".java.in")).toList()) {
        Overloads overloads = new Overloads();
        overloads.read(template);
        Path target =
            Path.of(
                arguments[1], templates.relativize(template).toString().replaceFirst("\\.in$", ""));
        Files.createDirectories(target.getParent());
        Files.write(target, overloads.output);
      }
    }
  }

  private void read(Path template) throws IOException {
    for (String line : Files.readAllLines(template)) {
      List<String> words = List.of(line.strip().split(":? ", -1));
      switch (words.get(0)) {
        case "#include" -> read(template.resolveSibling(words.get(1)));
        case "#each" -> repeats.add(words.subList(1, words.size()));
        case "#defaults" -> oneByOne = true;
        case "#" -> repeat(line.strip(), 0);
        default -> output.add(line);
      }
    }
  }

  private void repeat(String method, int next) {
    if (next == repeats.size()) {
      writeOverloads(method);
      return;
    }
    List<String> choices = repeats.get(next);
    String[] names = choices.get(0).split("/", -1);
    for (String choice : choices.subList(1, choices.size())) {
      String[] types = choice.split("/", -1);
      String chosen = method;
      for (int i = 0; i < names.length; i++) {
        chosen = chosen.replaceAll("\\b" + names[i] + "\\b", types[i]);
      }
      repeat(chosen, next + 1);
    }
  }

  private void writeOverloads(String line) {
    Matcher method = METHOD.matcher(line);
    if (!method.matches()) {
      throw new IllegalArgumentException("not a method: " + line);
    }
    List<String> parameters =
        method.group(4).isEmpty() ? List.of() : List.of(method.group(4).split(", ", -1));
    long required = parameters.stream().filter(parameter -> !parameter.contains("=")).count();
    for (int given = parameters.size(); given >= required; given--) {
      if (oneByOne || given == required || given == parameters.size()) {
        write(method, parameters.subList(0, given), parameters.subList(given, parameters.size()));
      }
    }
  }

  private void write(Matcher method, List<String> given, List<String> defaulted) {
    String declared =
        given.stream()
            .map(parameter -> parameter.replaceFirst(" = .*", ""))
            .collect(Collectors.joining(", "));
    if (!signatures.add(method.group(3) + declared.replaceAll(" \\w+(,|$)", "$1"))) {
      return;
    }
    boolean isStatic = method.group(1) != null;
    output.add(isStatic ? "  /** As OpenCV's {@code " + method.group(3) + "}. */" : "  @Override");
    output.add(
        "  public %s%s %s(%s) {"
            .formatted(isStatic ? "static " : "", method.group(2), method.group(3), declared));
    defaulted.forEach(parameter -> output.add("    " + parameter + ";"));
    output.add("    " + (method.group(2).equals("void") ? "" : "return ") + method.group(5) + ";");
    output.add("  }\n");
  }
}
