import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.writer.BinaryRowWriter;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.types.Row;
import org.apache.flink.util.Collector;

/**
 * Arguments: a file of events, their columns, their WATERMARK clause, and the views over them. Each line of input is a
 * query, with form feeds for its line ends. After "rate", the reply is its events a second, from the first event on.
 * After a number, the reply is its last row over so many events, or "refused" if Flink has no plan for it.
 */
public final class TimeOnFlink {
    private static final int MOST_SECONDS = 15;
    private static final int EVENTS_PER_STEP = 1024;

    // The events are rows in Flink's own binary form, end to end, so the source only points at each.
    private static RowType type;
    private static MemorySegment events;
    private static int[] starts;

    private static volatile long began;
    private static volatile long taken;

    private static RowType rowType(String list) {
        String[] columns = list.split(", ");
        LogicalType[] types = Arrays.stream(columns)
            .map(column -> column.endsWith(" text") ? VarCharType.STRING_TYPE
                : column.endsWith(" bigint") ? new BigIntType() : new TimestampType(3))
            .toArray(LogicalType[]::new);
        return RowType.of(types, Arrays.stream(columns).map(column -> column.split(" ")[0]).toArray(String[]::new));
    }

    private static void load(Path file) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        IntStream.Builder bounds = IntStream.builder().add(0);
        BinaryRowData row = new BinaryRowData(type.getFieldCount());
        BinaryRowWriter writer = new BinaryRowWriter(row);
        try (BufferedReader lines = Files.newBufferedReader(file)) {
            for (String line; (line = lines.readLine()) != null; writer.reset()) {
                String[] values = line.split("\t", -1);
                for (int i = 0; i < values.length; ++i) write(values[i], i, writer);
                writer.complete();
                bytes.write(row.getSegments()[0].getArray(), 0, row.getSizeInBytes());
                bounds.add(bytes.size());
            }
        }
        events = MemorySegmentFactory.wrap(bytes.toByteArray());
        starts = bounds.build().toArray();
    }

    private static void write(String value, int column, BinaryRowWriter writer) {
        if (value.isEmpty()) {
            writer.setNullAt(column);
        } else if (type.getTypeAt(column) instanceof BigIntType) {
            writer.writeLong(column, Long.parseLong(value));
        } else if (type.getTypeAt(column) instanceof TimestampType) {
            writer.writeTimestamp(
                column, TimestampData.fromLocalDateTime(LocalDateTime.parse(value.replace(' ', 'T'))), 3);
        } else {
            writer.writeString(column, StringData.fromString(value));
        }
    }

    private static void emit(Long step, Collector<RowData> out) {
        if (step == 0) began = System.nanoTime();
        BinaryRowData row = new BinaryRowData(type.getFieldCount());
        MemorySegment[] segments = {events};
        int end = (int) (step + 1) * EVENTS_PER_STEP;
        for (int i = end - EVENTS_PER_STEP; i < end; ++i) {
            row.pointTo(segments, starts[i], starts[i + 1] - starts[i]);
            out.collect(row);
        }
        taken = end;
    }

    private static StreamTableEnvironment overEvents(long count, String watermark, String views) {
        Configuration settings = RunFlinkScript.onLoopback();
        settings.setString("pipeline.object-reuse", "true");
        settings.setString("table.exec.mini-batch.enabled", "true");
        settings.setString("table.exec.mini-batch.allow-latency", "1 s");
        settings.setString("table.exec.mini-batch.size", "10240");
        StreamExecutionEnvironment streams = StreamExecutionEnvironment.getExecutionEnvironment(settings);
        StreamTableEnvironment flink = StreamTableEnvironment.create(streams);
        String[] words = watermark.split(" ", 5);
        // One reader keeps the events in order, as they are for Tideline.
        flink.createTemporaryView("event",
            streams.fromSequence(0, count / EVENTS_PER_STEP - 1).setParallelism(1)
                .flatMap(TimeOnFlink::emit, InternalTypeInfo.of(type)).setParallelism(1),
            Schema.newBuilder().watermark(words[2], words[4]).build());
        for (String view : views.split(";")) flink.executeSql(view);
        return flink;
    }

    private static String rate(StreamTableEnvironment flink, String query) throws Exception {
        System.gc();
        TableResult job = flink.sqlQuery(query).executeInsert(TableDescriptor.forConnector("blackhole").build());
        boolean isCutShort = false;
        try {
            job.await(MOST_SECONDS, TimeUnit.SECONDS);
        } catch (TimeoutException slow) {
            isCutShort = true;
        }
        double rate = taken * 1e9 / (System.nanoTime() - began);
        if (isCutShort) job.getJobClient().orElseThrow().cancel().get();
        return Long.toString((long) rate);
    }

    private static String lastRow(StreamTableEnvironment flink, String query) {
        TableResult job;
        try {
            job = flink.executeSql(query);
        } catch (TableException refusal) {
            return "refused";
        }
        Row[] last = {new Row(0)};
        job.collect().forEachRemaining(row -> last[0] = row);
        StringJoiner values = new StringJoiner("\t");
        for (int i = 0; i < last[0].getArity(); ++i) values.add(String.valueOf(last[0].getField(i)));
        return values.toString();
    }

    public static void main(String[] arguments) throws Exception {
        type = rowType(arguments[1]);
        load(Path.of(arguments[0]));
        System.out.println("reply ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = input.readLine()) != null;) {
            String[] parts = line.replace('\f', '\n').split(" ", 2);
            boolean isTimed = parts[0].equals("rate");
            StreamTableEnvironment flink =
                overEvents(isTimed ? starts.length - 1 : Long.parseLong(parts[0]), arguments[2], arguments[3]);
            System.out.println("reply " + (isTimed ? rate(flink, parts[1]) : lastRow(flink, parts[1])));
        }
        System.exit(0);
    }
}
