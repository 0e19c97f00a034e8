import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** Submits job.sql to a cluster. README.md describes the arguments. */
public final class Submit {
    private static final Pattern SETTING = Pattern.compile("SET '(.*)' = '(.*)'");
    /** A relative path would mean another folder on each machine. */
    private static final Pattern RELATIVE_PATH =
        Pattern.compile("(?m)^(    'path'|SET 'execution.checkpointing.dir') = '(?![a-z0-9]+:|/)");
    private static final DateTimeFormatter FOLDER_NAME =
        DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss.SSSX").withZone(ZoneOffset.UTC);

    public static void main(String[] words) throws Exception {
        List<String> arguments = new ArrayList<>(List.of(words));
        boolean waits = arguments.remove("--wait");
        String folder = "file://" + Path.of("").toAbsolutePath();
        int option = arguments.indexOf("--folder");
        if (option >= 0 && option + 1 < arguments.size()) {
            arguments.remove(option);
            folder = arguments.remove(option);
        }
        URI cluster = URI.create("//" + (arguments.size() == 1 ? arguments.get(0) : "none"));
        if (cluster.getPort() < 0) {
            System.err.println("Usage: bash submit.sh HOST:PORT [--folder URI] [--wait]");
            System.exit(2);
        }

        // In an earlier submission's folder, each row would count twice.
        String results = "results/" + FOLDER_NAME.format(Instant.now()) + "/";
        System.err.println("The results go to " + folder + "/" + results);

        String prefix = Matcher.quoteReplacement(folder.replace("'", "''") + "/");
        String script = Files.readString(Path.of("job.sql")).replaceAll("(?m)^--.*\n", "")
            .replace("\n    'path' = 'results/", "\n    'path' = '" + results);
        Configuration settings = new Configuration();
        settings.setString("execution.target", "remote");
        settings.setString("rest.address", cluster.getHost());
        settings.setString("rest.port", String.valueOf(cluster.getPort()));
        settings.setString("rest.retry.max-attempts", "2");
        TableEnvironment flink = StreamTableEnvironment.create(new StreamExecutionEnvironment(settings));
        // Within the statement set, an indented line or END follows each semicolon.
        for (String statement : RELATIVE_PATH.matcher(script).replaceAll("$1 = '" + prefix).split(";\n(?! |END)")) {
            Matcher setting = SETTING.matcher(statement.strip());
            if (setting.matches()) {
                flink.getConfig().set(setting.group(1), setting.group(2).replace("''", "'"));
            } else if (!statement.isBlank()) {
                TableResult result = flink.executeSql(statement);
                result.getJobClient().ifPresent(job -> System.out.println(job.getJobID()));
                if (waits) {
                    await(result);
                }
            }
        }
        System.exit(0);
    }

    private static void await(TableResult result) throws InterruptedException {
        try {
            result.await();
        } catch (ExecutionException failure) {
            Throwable cause = failure;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            System.err.println("The job failed: " + cause.getMessage());
            System.exit(1);
        }
    }
}
