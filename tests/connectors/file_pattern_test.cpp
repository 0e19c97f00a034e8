// A file source whose path is a pattern: files that come, grow, move and go, and restarts between those.
#include <zlib.h>

#include "connectors/scratch_file.h"
#include "support/suites.h"

namespace tideline::connectors {

class FilePatternTest : public QObject {
    Q_OBJECT

    static constexpr Time kLook = 250;

    std::string path(std::string_view name) const {
        return fmt::format("{}/{}", folder_->path().toStdString(), name);
    }
    void write(std::string_view name, std::string_view bytes) const { std::ofstream(path(name)) << bytes; }
    void append(std::string_view name, std::string_view bytes) const {
        std::ofstream(path(name), std::ios::app) << bytes;
    }
    void write_gzip(std::string_view name, std::string_view bytes) const {
        gzFile file = gzopen(path(name).c_str(), "wb");
        gzwrite(file, bytes.data(), bytes.size());
        gzclose(file);
    }

    std::string statement(std::string_view clauses, std::string_view columns = "") const {
        return fmt::format("CREATE SOURCE s {} FROM FILE '{}' {}", columns, path("*.csv*"), clauses);
    }
    FakeFeed follow(std::string_view columns = "") const {
        return FakeFeed(statement("WITH (tail = true) FORMAT CSV WITH HEADER", columns));
    }

    std::optional<QTemporaryDir> folder_;

private slots:
    void init() { folder_.emplace(); }

    void reads_those_that_match_in_order_and_ends() {
        write("a.csv", "");
        write("c.csv", "n\n3");
        write_gzip("b.csv.gz", "n\n1\n2\n");
        write("d.txt", "n\n9\n");
        FakeFeed feed(statement("FORMAT CSV WITH HEADER"));
        QCOMPARE(feed.rows(), QStringList({"1", "2", "3"}));
        QCOMPARE(feed.status, SourceStatus::Ended);
        write("e.csv", "n\n4\n");
        feed.restart();
        QCOMPARE(feed.rows(), QStringList({"1", "2", "3"}));
        QCOMPARE(feed.status, SourceStatus::Ended);
    }

    void waits_for_the_first_only_if_it_knows_the_columns() {
        QCONTAINS(refusal_of(statement("WITH (tail = true) FORMAT CSV WITH HEADER")), "declare the columns");
        FakeFeed feed = follow("(n int)");
        feed.restart();
        write("a.csv", "n\n1\n");
        feed.advance(kLook);
        QCOMPARE(feed.rows(), QStringList({"1"}));
    }

    void follows_new_and_growing_files_across_restarts() {
        write("b.csv", "n\n1\n");
        FakeFeed feed = follow();
        write("c.csv", "n\n1\n2");
        feed.advance(kLook);
        QCOMPARE(feed.rows(), QStringList({"1", "1"}));
        write("a.csv", "n\n3\n");
        append("b.csv", "4\n");
        append("c.csv", "5\n");
        feed.restart();
        feed.restart();
        feed.advance(kLook);
        QCOMPARE(feed.rows(), QStringList({"1", "1", "3", "4", "25"}));
    }

    void reads_a_rotated_or_compressed_file_once() {
        write("now.csv", "n\n1\n");
        FakeFeed feed = follow();
        append("now.csv", "2\n");
        std::filesystem::rename(path("now.csv"), path("old.csv"));
        write("now.csv", "n\n3\n");
        feed.advance(kLook);
        QCOMPARE(feed.table(), QStringList({"1", "2", "3"}));
        write_gzip("old.csv.gz", "n\n1\n2\n");
        feed.advance(kLook);
        std::filesystem::remove(path("old.csv"));
        std::filesystem::rename(path("now.csv"), path("later.csv"));
        append("later.csv", "4\n");
        feed.restart();
        QCOMPARE(feed.table(), QStringList({"1", "2", "3", "4"}));
        std::filesystem::remove(path("later.csv"));
        feed.advance(kLook);
        QCOMPARE(feed.table(), QStringList({"1", "2", "3", "4"}));
        QCOMPARE(feed.error(), "");
    }

    void follows_more_files_than_it_keeps_open() {
        constexpr int kFiles = 100;
        for (int file = 0; file < kFiles; ++file)
            write(fmt::format("{}.csv", file), fmt::format("n\n{}\n", file));
        FakeFeed feed = follow();
        for (int file = 0; file < kFiles; ++file)
            append(fmt::format("{}.csv", file), fmt::format("-{}\n", file + 1));
        feed.advance(kLook);
        QStringList rows = feed.rows();
        QCOMPARE(rows.removeDuplicates(), 0);
        QCOMPARE(rows.size(), 2 * kFiles);
    }

    void fails_while_records_that_were_read_are_edited() {
        write("a.csv", "n\n1\n2\n");
        FakeFeed feed = follow();
        write("a.csv", "n\n1\n77\n3\n");
        feed.advance(kLook);
        QCONTAINS(feed.error(), "a.csv\" was edited after it was read");
        feed.restart();
        QCONTAINS(feed.error(), "a.csv\" was edited after it was read");
        write("a.csv", "n\n1\n2\n3\n");
        feed.advance(kLook);
        QCOMPARE(feed.error(), "");
        QCOMPARE(feed.rows(), QStringList({"1", "2", "3"}));
    }

    void names_the_file_of_a_bad_record() {
        write("a.csv", "n\n1\n");
        write("b.csv", "n\n2\nx\n");
        const FakeFeed feed = follow("(n int)");
        QCONTAINS(feed.error(), "b.csv");
        QCONTAINS(feed.error(), "line 3");
    }

    void does_not_take_a_later_files_first_row_for_its_header() {
        write("a.csv", "n\n1\n");
        write("b.csv", "2\n3\n");
        const FakeFeed feed(statement("FORMAT CSV WITH HEADER"));
        QCONTAINS(feed.error(), "b.csv\": the header at line 1 has \"2\" in place of \"n\"");
    }

    void has_one_watermark_for_all_its_files() {
        write("a.csv", "at\n10\n50\n");
        FakeFeed feed = follow("(WATERMARK FOR at AS at - 5)");
        write("b.csv", "at\n44\n45\n70\n");
        feed.restart();
        QCOMPARE(feed.rows(), QStringList({"10", "50", "45", "70"}));
        QCOMPARE(feed.rows(1), QStringList({"44"}));
        QCOMPARE(feed.table(2), QStringList({"65|NULL|NULL"}));
    }
};

TIDELINE_SUITE(FilePatternTest);

}  // namespace tideline::connectors

#include "file_pattern_test.moc"
