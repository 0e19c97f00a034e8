// Runs the scripts in tests/sql, whose format docs/testing.md describes. Each runs with the optimizer's
// rewrites on; again with them all off and under another schedule; and once more on four workers.

#include <QDirIterator>
#include <QTemporaryDir>

#include <fstream>

#include "support/simulated_database.h"
#include "support/suites.h"

namespace tideline::testing {
namespace {

struct Directive {
    std::size_t line;
    std::string text;
    std::vector<std::string> expected;
};

std::vector<Directive> read_script(const QString& path, const std::string& folder) {
    std::vector<Directive> directives;
    std::ifstream file(path.toStdString());
    bool in_block = false;
    std::size_t number = 0;
    for (std::string line; std::getline(file, line);) {
        ++number;
        line = QString::fromStdString(line).replace("$DIR", QString::fromStdString(folder)).toStdString();
        const bool starts = line.starts_with('>') || line.starts_with('@');
        if (starts) {
            directives.push_back({number, line, {}});
        } else if (line.starts_with(". ") && in_block) {
            directives.back().text += "\n" + line.substr(2);
        } else if (in_block && !line.empty()) {
            directives.back().expected.push_back(line);
        }
        in_block = starts || (in_block && !line.empty());
    }
    return directives;
}

/// Whether it has an ORDER BY outside all parentheses.
bool has_own_order(std::string_view sql) {
    const std::size_t at = sql.rfind("ORDER BY");
    return at != std::string_view::npos &&
           std::ranges::count(sql.substr(at), '(') == std::ranges::count(sql.substr(at), ')');
}

class ScriptRun {
public:
    explicit ScriptRun(unsigned variant) : database_(variant + 1), optimized_(variant != 1) {
        if (variant == 2) database_.run("ALTER CLUSTER main SET (SIZE = 'large')", "setup");
    }

    /// What the directive gave, in the form in which a script expects it.
    std::vector<std::string> perform(const Directive& directive) {
        if (directive.text.starts_with('>')) return statement("", directive.text.substr(2), directive);
        std::istringstream words(directive.text.substr(1));
        std::string command;
        std::string argument;
        words >> command >> argument;
        const std::string rest =
            words.eof() ? "" : directive.text.substr(static_cast<std::size_t>(words.tellg()) + 2);
        if (command == "on") return statement(argument, rest, directive);
        if (command == "clock") {
            if (std::stoull(argument) < database_.runtime.now())
                return {fmt::format("the clock is already at {}", database_.runtime.now())};
            database_.runtime.run_until(std::stoull(argument));
        } else if (command == "start") {
            running_[argument] = database_.start(rest, prepared(argument));
            database_.runtime.settle();
        } else if (command == "cancel") {
            database_.client(argument).cancel();
        } else if (command == "received") {
            database_.runtime.settle();
            return received(*running_.at(argument));
        } else if (command == "restart") {
            database_.path = argument;
            database_.restart(true);
            sessions_.clear();
        } else if (command == "disk") {
            database_.disk.is_full = argument == "full";
        } else if (command == "jump") {
            database_.runtime.jump(std::stoll(argument));
        } else if (command == "memory") {
            database_.runtime.memory_use.used = std::stoull(argument) << 20;
        } else if (command == "append") {
            std::ofstream(argument, std::ios::app)
                << fmt::format("{}\n", fmt::join(directive.expected, "\n"));
            return directive.expected;
        } else {
            return {"unknown directive"};
        }
        return {};
    }

private:
    std::string prepared(const std::string& session) {
        if (!optimized_ && sessions_.insert(session).second) {
            for (const std::string_view setting : sql::kRewriteSettings)
                database_.run(fmt::format("SET {} = off", setting), session);
        }
        return session;
    }

    static std::vector<std::string> received(Outcome& outcome) {
        std::vector<std::string> lines = std::exchange(outcome.rows, {});
        if (outcome.error)
            lines.push_back(fmt::format("ERROR {} {}", outcome.error->state.code, outcome.error->message));
        if (!outcome.finished) lines.emplace_back("RUNNING");
        return lines;
    }

    std::vector<std::string> statement(const std::string& session, const std::string& sql,
                                       const Directive& directive) {
        Outcome outcome = database_.run(sql, prepared(session));
        if (sql.starts_with("EXPLAIN") && !optimized_ && !outcome.error) return directive.expected;
        if (!outcome.finished) database_.client(session).cancel();
        const bool is_ordered = has_own_order(sql) || sql.starts_with("EXPLAIN") ||
                                sql.starts_with("SUBSCRIBE") || sql.starts_with("SHOW");
        if (!is_ordered) std::ranges::sort(outcome.rows);
        std::vector<std::string> lines = received(outcome);

        // These are checked only where the script mentions them.
        const auto add_if_expected = [&](const std::string& label, const std::string& text) {
            const auto has_label = [&](const std::string& line) { return line.starts_with(label); };
            if (std::ranges::any_of(directive.expected, has_label)) lines.push_back(label + text);
        };
        std::vector<std::string> columns;
        for (const auto& [name, type] : outcome.columns) columns.push_back(name + " " + type.name());
        add_if_expected("COLUMNS ", fmt::to_string(fmt::join(columns, ", ")));
        add_if_expected("TAG ", outcome.tag);
        if (outcome.error) {
            const std::size_t place = outcome.error->position.value_or(sql.size());
            add_if_expected("AT ", sql.substr(place, sql.find_first_of(" \n", place) - place));
            add_if_expected("DETAIL ", outcome.error->detail);
            add_if_expected("HINT ", outcome.error->hint);
        }
        return lines;
    }

    SimulatedDatabase database_;
    bool optimized_;
    std::set<std::string> sessions_;
    std::map<std::string, std::shared_ptr<Outcome>> running_;
};

}  // namespace

class SqlScriptTest : public QObject {
    Q_OBJECT

private slots:
    void scripts_data() {
        QTest::addColumn<QString>("path");
        QTest::addColumn<unsigned>("variant");
        for (QDirIterator files(QFINDTESTDATA("../sql"), {"*.test"}, QDir::Files,
                                QDirIterator::Subdirectories);
             files.hasNext();) {
            const QFileInfo file(files.next());
            QTest::newRow(qPrintable(file.baseName())) << file.filePath() << 0U;
            QTest::newRow(qPrintable(file.baseName() + " unoptimized")) << file.filePath() << 1U;
            QTest::newRow(qPrintable(file.baseName() + " on four workers")) << file.filePath() << 2U;
        }
    }

    void scripts() {
        QFETCH(QString, path);
        QFETCH(unsigned, variant);
        const QTemporaryDir folder;
        const std::vector<Directive> directives = read_script(path, folder.path().toStdString());
        QVERIFY(!directives.empty());
        ScriptRun run(variant);
        int mismatches = 0;
        for (const Directive& directive : directives) {
            const std::vector<std::string> got = run.perform(directive);
            if (got == directive.expected) continue;
            ++mismatches;
            qWarning("%s",
                     fmt::format("line {}\n{}\n-- expected\n{}\n-- got\n{}", directive.line, directive.text,
                                 fmt::join(directive.expected, "\n"), fmt::join(got, "\n"))
                         .c_str());
        }
        QCOMPARE(mismatches, 0);
    }
};

TIDELINE_SUITE(SqlScriptTest);

}  // namespace tideline::testing

#include "sql_script_test.moc"
