#include "bench/peers.h"

#include <QDir>
#include <QProcess>
#include <QRegularExpression>
#include <QStandardPaths>

#include <cmath>

#include "bench/results.h"
#include "bench/timing.h"
#include "support/private_postgres.h"

namespace tideline::bench {
namespace {

constexpr char kFieldSeparator = '\x1f';

TextRows read_separated_rows(const std::string& path) {
    QFile file(path.c_str());
    check(file.open(QIODevice::ReadOnly), "the peer wrote its answer");
    TextRows rows;
    while (!file.atEnd()) {
        std::vector<std::string>& row = rows.emplace_back();
        for (const QByteArray& value : file.readLine().chopped(1).split(kFieldSeparator))
            row.push_back(value.toStdString());
    }
    return rows;
}

/// Numbers by their value, and then all else.
std::partial_ordering compare_loosely(const std::string& a, const std::string& b) {
    char* a_end = nullptr;
    char* b_end = nullptr;
    const double x = std::strtod(a.c_str(), &a_end);
    const double y = std::strtod(b.c_str(), &b_end);
    const bool a_is_text = a.empty() || *a_end != 0;
    const bool b_is_text = b.empty() || *b_end != 0;
    if (a_is_text || b_is_text) return std::tie(a_is_text, a) <=> std::tie(b_is_text, b);
    return std::abs(x - y) <= 1e-9 * std::abs(x) ? std::partial_ordering::equivalent : x <=> y;
}

std::vector<Answer> ask_duckdb(const Snapshot& snapshot, const std::vector<std::string>& queries,
                               const std::string& setup) {
    const QString program = QStandardPaths::findExecutable("duckdb");
    if (program.isEmpty()) return {};
    std::string script = fmt::format(
        ".bail on\n.mode list\n.headers off\n.nullvalue ''\n.separator {}\nSET autoinstall_known_extensions "
        "= false;\n",
        kFieldSeparator);
    for (const auto& [name, columns, file] : snapshot.tables)
        script +=
            fmt::format("CREATE TABLE {0} ({1}); COPY {0} FROM '{2}' (HEADER false);\n", name, columns, file);
    script += setup + ";\nSET threads = 1;\n";
    for (std::size_t i = 0; i < queries.size(); ++i) {
        script += fmt::format(
            ".once {0}\n{1};\n.timer on\nCREATE OR REPLACE TEMP TABLE answer AS {1};\n.timer off\n",
            snapshot.path_of(std::to_string(i)), queries[i]);
    }
    QProcess duckdb;
    duckdb.setProcessChannelMode(QProcess::ForwardedErrorChannel);
    duckdb.start(program, QStringList{"-batch"});
    duckdb.write(script.c_str());
    duckdb.closeWriteChannel();
    check(duckdb.waitForFinished(-1) && duckdb.exitCode() == 0, "DuckDB runs every query");

    std::vector<Answer> answers;
    for (const auto& time :
         QRegularExpression(R"(real (\S+))").globalMatch(QString(duckdb.readAllStandardOutput())))
        answers.push_back({time.captured(1).toDouble(),
                           read_separated_rows(snapshot.path_of(std::to_string(answers.size())))});
    check(answers.size() == queries.size(), "DuckDB times every query");
    return answers;
}

std::vector<Answer> ask_postgres(const Snapshot& snapshot, const std::vector<std::string>& queries,
                                 const std::string& setup) {
    if (!QDir("/usr/lib/postgresql").exists()) return {};
    testing::PrivatePostgres postgres;
    postgres.must(
        "SET statement_timeout = 0; SET max_parallel_workers_per_gather = 0; SET work_mem = '256MB'");
    for (const auto& [name, columns, file] : snapshot.tables)
        postgres.must(fmt::format("CREATE UNLOGGED TABLE {0} ({1}); COPY {0} FROM '{2}' (FORMAT csv)", name,
                                  columns, file));
    postgres.must(setup);
    postgres.must("VACUUM ANALYZE");

    std::vector<Answer> answers;
    for (const std::string& query : queries) {
        Answer& answer = answers.emplace_back();
        answer.rows = testing::PrivatePostgres::cells_of(postgres.must(query), "");
        answer.seconds = seconds_for([&] { postgres.must(query); });
    }
    return answers;
}

}  // namespace

std::string column_list(const Schema& columns) {
    std::string list;
    for (const Field& column : columns)
        list += fmt::format("{}{} {}", list.empty() ? "" : ", ", column.name, column.type.name());
    return list;
}

Snapshot::Snapshot(LiveEngine& engine, const std::vector<std::string>& relations) {
    // PostgreSQL's own user reads them.
    QFile::setPermissions(folder_.path(),
                          QFile::permissions(folder_.path()) | QFile::ReadOther | QFile::ExeOther);
    for (const std::string& name : relations) {
        tables.push_back({name, column_list(engine.columns_of(name)), path_of(name + ".csv")});
        engine.run(fmt::format("COPY (TABLE {}) TO '{}' (FORMAT csv)", name, tables.back().file));
    }
}

Peers ask_peers(const Snapshot& snapshot, const std::vector<std::string>& queries, const std::string& views,
                const std::string& tuning) {
    Peers peers{{"DuckDB", ask_duckdb(snapshot, queries, views)},
                {"PostgreSQL", ask_postgres(snapshot, queries, views + ";" + tuning)}};
    std::erase_if(peers, [](const auto& peer) { return peer.second.empty(); });
    return peers;
}

std::string compare_with(const Peers& peers, std::size_t query, const TextRows& rows) {
    std::string times;
    for (const auto& [name, answers] : peers) {
        check(are_same_rows(rows, answers[query].rows),
              fmt::format("view {} has {}'s rows", query + 1, name));
        times += fmt::format("; {} {}", name, as_time(answers[query].seconds));
    }
    return times;
}

std::vector<std::string> read_paragraphs(const char* resource) {
    QFile file(resource);
    check(file.open(QIODevice::ReadOnly), "the queries are built in");
    std::vector<std::string> paragraphs;
    for (const QString& paragraph : QString(file.readAll()).split("\n\n"))
        paragraphs.push_back(paragraph.toStdString());
    return paragraphs;
}

bool are_same_rows(TextRows a, TextRows b) {
    const auto compare = [](const auto& x, const auto& y) {
        return std::lexicographical_compare_three_way(x.begin(), x.end(), y.begin(), y.end(),
                                                      compare_loosely);
    };
    for (TextRows* rows : {&a, &b})
        std::ranges::sort(*rows, [&](const auto& x, const auto& y) { return std::is_lt(compare(x, y)); });
    return std::ranges::equal(a, b, [&](const auto& x, const auto& y) { return std::is_eq(compare(x, y)); });
}

}  // namespace tideline::bench
