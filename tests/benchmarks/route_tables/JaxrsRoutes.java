import com.sun.jersey.api.model.AbstractResource;
import com.sun.jersey.server.impl.modelapi.annotation.IntrospectionModeller;
import com.sun.source.util.JavacTask;
import java.net.*;
import java.nio.file.*;
import java.util.*;
import javax.lang.model.element.*;
import javax.lang.model.element.Modifier;
import javax.lang.model.type.*;
import javax.lang.model.util.*;
import javax.tools.*;

/**
 * Prints the resource model that Jersey builds for the sources in a folder.
 *
 * <p>Their libraries are absent, so javac works out names and constants, and Jersey is given classes
 * that keep only the hierarchy, the methods and the annotations of JAX-RS.
 */
public class JaxrsRoutes {
    static final String PATCH =
            "package javax.ws.rs; @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)"
                    + " @HttpMethod(\"PATCH\") public @interface PATCH {}";
    static final Map<TypeElement, String> names = new LinkedHashMap<>();
    static Elements elements;
    static Types types;

    public static void main(String[] arguments) throws Exception {
        List<JavaFileObject> sources = new ArrayList<>(List.of(source("PATCH", PATCH)));
        try (var paths = Files.walk(Path.of(arguments[0]))) {
            for (Path it : paths.sorted().toList()) {
                if (it.toString().matches(".*/src/main/.*(?<!-info)\\.java")) {
                    String text = new String(Files.readAllBytes(it)).replace("jakarta.ws.rs", "javax.ws.rs");
                    sources.add(source(it.getFileName().toString().replace(".java", ""), text));
                }
            }
        }
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        var options = List.of("-proc:none", "-XDshould-stop.ifError=FLOW");
        JavacTask task = (JavacTask) javac.getTask(null, null, it -> {}, options, null, sources);
        var units = task.parse();
        elements = task.getElements();
        types = task.getTypes();
        for (var unit : units) {
            for (var declared : unit.getTypeDecls()) {
                if (declared instanceof com.sun.source.tree.ClassTree it) {
                    number(elements.getTypeElement(unit.getPackageName() + "." + it.getSimpleName()));
                }
            }
        }
        StringBuilder skeletons = new StringBuilder("public class All {\n");
        names.keySet().forEach(it -> skeletons.append(skeleton(it)));
        var compiled = List.of(source("All", skeletons + "}"), source("PATCH", PATCH));
        if (!javac.getTask(null, null, null, List.of("-d", arguments[1]), null, compiled).call()) {
            System.exit(1);
        }
        var loader = new URLClassLoader(
                new URL[] {Path.of(arguments[1]).toUri().toURL()}, JaxrsRoutes.class.getClassLoader());
        for (var it : names.entrySet()) {
            if (it.getKey().getKind().isClass() && !it.getKey().getModifiers().contains(Modifier.ABSTRACT)) {
                var resource = IntrospectionModeller.createResource(loader.loadClass("All$" + it.getValue()));
                if (resource.isRootResource()) print(resource, resource.getPath().getValue(), Set.of());
            }
        }
    }

    static void print(AbstractResource resource, String path, Set<Class<?>> above) {
        resource.getResourceMethods().forEach(it -> System.out.println(it.getHttpMethod() + "\t/" + path));
        for (var it : resource.getSubResourceMethods()) {
            System.out.println(it.getHttpMethod() + "\t/" + path + "/" + it.getPath().getValue());
        }
        Set<Class<?>> seen = new HashSet<>(above);
        seen.add(resource.getResourceClass());
        for (var it : resource.getSubResourceLocators()) {
            Class<?> inner = it.getMethod().getReturnType();
            if (!seen.contains(inner)) {
                print(IntrospectionModeller.createResource(inner), path + "/" + it.getPath().getValue(), seen);
            }
        }
    }

    static void number(TypeElement type) {
        if (type != null && type.getKind() != ElementKind.ANNOTATION_TYPE && !names.containsKey(type)) {
            names.put(type, "C" + names.size());
            ElementFilter.typesIn(type.getEnclosedElements()).forEach(JaxrsRoutes::number);
        }
    }

    static String nameOf(TypeMirror type) {
        return type.getKind() == TypeKind.DECLARED || type.getKind() == TypeKind.TYPEVAR
                ? names.get(types.asElement(types.erasure(type)))
                : null;
    }

    static String skeleton(TypeElement type) {
        boolean isInterface = type.getKind().isInterface();
        var bases = type.getInterfaces().stream().map(JaxrsRoutes::nameOf).filter(Objects::nonNull).toList();
        String base = nameOf(type.getSuperclass());
        StringBuilder text = new StringBuilder(annotations(type) + "public static abstract ")
                .append(isInterface ? "interface " : "class ")
                .append(names.get(type) + (base == null ? "" : " extends " + base))
                .append(bases.isEmpty() ? "" : (isInterface ? " extends " : " implements ") + String.join(",", bases))
                .append(" {\n");
        Set<String> taken = new HashSet<>();
        for (var method : ElementFilter.methodsIn(type.getEnclosedElements())) {
            String marks = annotations(method), result = nameOf(method.getReturnType());
            if (marks.isEmpty() || !method.getModifiers().contains(Modifier.PUBLIC)) continue;
            String name = method.getSimpleName() + "_" + method.getParameters().size();
            while (!taken.add(name)) name += "_";
            boolean isLocator = marks.matches("@javax.ws.rs.Path\\(\"[^\"]*\"\\) ") && result != null;
            text.append(marks + "public abstract " + (isLocator ? result : "Object") + " " + name + "();\n");
        }
        return text + "}\n";
    }

    static String annotations(Element element) {
        StringBuilder text = new StringBuilder();
        for (var it : element.getAnnotationMirrors()) {
            String name = it.getAnnotationType().toString();
            if (name.matches("javax\\.ws\\.rs\\.[A-Z]+")) text.append("@" + name + " ");
            for (var value : name.equals("javax.ws.rs.Path") ? it.getElementValues().values() : List.<AnnotationValue>of()) {
                text.append("@" + name + "(" + elements.getConstantExpression(value.getValue().toString()) + ") ");
            }
        }
        return text.toString();
    }

    static JavaFileObject source(String name, String text) {
        URI address = URI.create("text:///" + UUID.randomUUID() + "/" + name + ".java");
        return new SimpleJavaFileObject(address, JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean lenient) {
                return text;
            }
        };
    }
}
