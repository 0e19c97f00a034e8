// Nexmark's queries, each alone over a stream of events that were made beforehand, from a source to a
// subscriber.

#include <QRegularExpression>

#include "bench/flink.h"
#include "bench/peers.h"
#include "bench/results.h"
#include "bench/suites.h"
#include "bench/timing.h"
#include "core/values/text_form.h"

namespace tideline::bench {
namespace {

constexpr std::size_t kBlocksPerTime = 10;
constexpr std::size_t kEvents = 500 * kBlocksPerTime * kBlockRows;
/// Each engine warms up on these first events, and their answers are compared.
constexpr std::size_t kWarmUpEvents = kEvents / 10;
constexpr std::size_t kMoment = 1;
constexpr std::string_view kWatermark = "WATERMARK FOR moment AS moment - INTERVAL '4' SECOND";
constexpr std::string_view kEmitOnClose = "EMIT ON WINDOW CLOSE";

struct NexmarkQuery {
    explicit NexmarkQuery(const std::string& paragraph)
        : number(std::stoi(paragraph.substr(paragraph.find_first_of("123456789")))),
          text(paragraph.substr(0, paragraph.find(kEmitOnClose))),
          has_windows(text.size() < paragraph.size()) {}

    int number;
    std::string text;
    bool has_windows;
};

/// In the order of their times, in full blocks, and each on a row of its own.
struct NexmarkEvents {
    explicit NexmarkEvents(const std::string& definition) {
        LiveEngine maker;
        maker.run(
            fmt::format("CREATE VIEW numbers AS SELECT generate_series(0::bigint, {}) AS n", kEvents - 1));
        const auto [schema, rows] = maker.execute(definition);
        BlockWriter writer(types_of(schema));
        for (const BlockPtr& block : rows) {
            for (std::uint32_t row = 0; row < block->size(); ++row)
                for (Diff copy = 0; copy < block->diffs()[row]; ++copy) writer.push(block->row(row));
        }
        blocks = writer.take();
        columns = schema;
        Word latest = 0;
        for (const BlockPtr& block : blocks) {
            const std::span moments(block->column(kMoment).words(), block->size());
            check(std::exchange(latest, moments.back()) <= moments.front() && std::ranges::is_sorted(moments),
                  "the events are in order");
        }
    }

    Schema columns;
    Blocks blocks;
};

/// The count of the rows, and the sum of each column of numbers.
std::string summary_query(const std::string& query, const Schema& columns) {
    std::string sums;
    for (const Field& column : columns)
        sums += column.type.is_number() ? fmt::format(", sum({})", column.name) : "";
    return fmt::format("SELECT count(*){} FROM ({}) answer", sums, query);
}

TextRows summary_of(const Blocks& changes, const Schema& columns) {
    const auto total = [&](const auto& value_at) {
        long double sum = 0;
        for (const BlockPtr& block : changes) {
            for (std::size_t row = 0; row < block->size(); ++row)
                sum += value_at(*block, row) * block->diffs()[row];
        }
        return fmt::to_string(sum);
    };
    std::vector summary{total([](const Block&, std::size_t) { return 1.0L; })};
    for (std::size_t c = 0; c < columns.size(); ++c) {
        if (!columns[c].type.is_number()) continue;
        summary.push_back(total([&](const Block& block, std::size_t row) {
            return std::stold(format_value(columns[c].type, block.column(c).datum(row)));
        }));
    }
    return {summary};
}

struct NexmarkRun {
    double seconds = 0;
    std::string summary_query;
    TextRows summary;
};

NexmarkRun stream_through(const NexmarkQuery& query, const std::string& views, const NexmarkEvents& events,
                          std::size_t count, bool is_checked) {
    Blocks changes;
    // Every query changes with the last events. A subscription may say that it has ended only a heartbeat
    // later.
    std::chrono::steady_clock::time_point last_change;
    LiveEngine engine;
    engine.create_event_source(
        "event", fmt::format("{}, {}", column_list(events.columns), kWatermark), "timeline = 'scripted'",
        engine.scripted([&](Time time) -> std::optional<Blocks> {
            if (time * kBlocksPerTime * kBlockRows > count) return {};
            const auto end = events.blocks.begin() + static_cast<std::ptrdiff_t>(time * kBlocksPerTime);
            return time == 0 ? Blocks() : Blocks(end - kBlocksPerTime, end);
        }));
    for (const QString& view : QString(views.c_str()).split(';')) engine.run(view.toStdString());
    if (query.has_windows)
        engine.run(fmt::format("CREATE MATERIALIZED VIEW closed AS {} {}", query.text, kEmitOnClose));
    std::future<void> end =
        engine.subscribe(query.has_windows ? "TABLE closed" : query.text, [&](const adapter::Changes& more) {
            changes.insert(changes.end(), more.rows.begin(), more.rows.end());
            last_change = std::chrono::steady_clock::now();
        });
    const auto start = std::chrono::steady_clock::now();
    engine.release_sources();
    end.get();
    NexmarkRun run{std::chrono::duration<double>(last_change - start).count()};
    if (!is_checked) return run;
    const Schema columns = engine.columns_of(fmt::format("({}) answer", query.text));
    run.summary_query = summary_query(query.text, columns);
    run.summary = summary_of(changes, columns);
    check(are_same_rows(run.summary, engine.run(run.summary_query)),
          fmt::format("view {} equals its query", query.number));
    return run;
}

/// Flink gives a window's rows as it closes without being asked to.
std::string in_flinks_spelling(const std::string& query) {
    return QString(query.c_str())
        .replace(QRegularExpression(R"((TUMBLE|HOP)\((\w+), (\w+), ([^)]+)\))"),
                 R"(TABLE(\1(TABLE \2, DESCRIPTOR(\3), \4)))")
        .replace(QRegularExpression(R"(SESSION\((\w+), (\w+), ([^,]+), (\w+)\))"),
                 R"(TABLE(SESSION(TABLE \1 PARTITION BY \4, DESCRIPTOR(\2), \3)))")
        .toStdString();
}

}  // namespace

void run_nexmark(const Options& options) {
    const std::vector<std::string> paragraphs = read_paragraphs(":/nexmark.sql");
    const NexmarkEvents events(paragraphs[0]);
    const std::string& views = paragraphs[1];
    std::optional<Flink> flink;
    if (Flink::is_installed()) flink.emplace(events.columns, events.blocks, std::string(kWatermark), views);

    print_heading(fmt::format("Nexmark: {} events in batches of {}", kEvents, kBlocksPerTime * kBlockRows));
    for (const std::string& paragraph : std::span(paragraphs).subspan(2)) {
        const NexmarkQuery query(paragraph);
        if (!options.queries.empty() && std::ranges::count(options.queries, query.number) == 0) continue;
        const NexmarkRun warm_up = stream_through(query, views, events, kWarmUpEvents, true);
        const double rate = median_of(options.runs, [&, is_first = true]() mutable {
            return kEvents /
                   stream_through(query, views, events, kEvents, std::exchange(is_first, false)).seconds;
        });
        std::string beside;
        if (const auto answer =
                flink ? flink->last_row(in_flinks_spelling(warm_up.summary_query), kWarmUpEvents)
                      : std::nullopt) {
            check(are_same_rows(warm_up.summary, {*answer}),
                  fmt::format("view {}, which adds up to {}, has Flink's {}", query.number,
                              fmt::join(warm_up.summary.front(), " "), fmt::join(*answer, " ")));
            const double flinks =
                median_of(options.runs, [&] { return flink->rate(in_flinks_spelling(query.text)); });
            beside = fmt::format("{:.1f} times Flink's {}", rate / flinks, as_rate(flinks));
        } else if (flink) {
            beside = "Flink refuses it";
        }
        print_line(fmt::format("  query {}{}", query.number, query.has_windows ? ", with windows" : ""),
                   as_rate(rate), beside);
    }
}

}  // namespace tideline::bench
