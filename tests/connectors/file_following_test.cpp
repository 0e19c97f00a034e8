// What becomes of a file source as its file changes, and across restarts.
#include <thread>

#include "connectors/scratch_file.h"
#include "support/suites.h"

namespace tideline::connectors {

class FileFollowingTest : public QObject {
    Q_OBJECT

    FakeFeed tail(std::string_view bytes, std::string_view more_options = "") const {
        return file_.read(bytes, fmt::format("WITH (tail = true{}) FORMAT CSV WITH HEADER", more_options));
    }

    FakeFeed tail_log(std::string_view bytes) const {
        return file_.read(bytes, "WITH (tail = true) FORMAT TEXT");
    }

    /// As logrotate does. `aged` names the files that are there, oldest first.
    void rotate(std::initializer_list<int> aged = {}) const {
        for (const int number : aged) std::filesystem::rename(rotated(number), rotated(number + 1));
        std::filesystem::rename(file_.path(), rotated(1));
    }
    std::string rotated(int number) const { return fmt::format("{}.{}", file_.path(), number); }

    ScratchFile file_;

private slots:
    void cleanup() {
        for (const auto& entry :
             std::filesystem::directory_iterator(std::filesystem::path(file_.path()).parent_path()))
            std::filesystem::remove(entry);
    }

    void tails_only_whole_lines() {
        FakeFeed feed = tail("a\n1\n2");
        feed.advance(50);
        QCOMPARE(feed.rows(), QStringList({"1"}));
        file_.append("3\n4");
        feed.advance(50);
        QCOMPARE(feed.rows(), QStringList({"1", "23"}));
        QCOMPARE(feed.commits, 2);
    }

    void resumes_without_loss_or_repeat() {
        FakeFeed feed = tail("a\n1\n1\n", ", on_error = 'skip'");
        file_.append("x\n2\n3");
        feed.restart();
        file_.append("4\n");
        feed.restart();
        feed.restart();
        QCOMPARE(feed.rows(), QStringList({"1", "1", "2", "34"}));
        QCONTAINS(feed.remark, "skipped 1 record: line 4");
    }

    void keeps_its_rows_once_the_file_is_gone() {
        for (const std::string_view clauses :
             {"FORMAT CSV WITH HEADER", "WITH (tail = true) FORMAT CSV WITH HEADER"}) {
            FakeFeed feed = file_.read("Title\n\na;b\n1;x\n", clauses);
            std::filesystem::remove(file_.path());
            feed.restart();
            QCOMPARE(feed.rows(), QStringList({"1|x"}));
            QCOMPARE(feed.error(), "");
            QCOMPARE(feed.status, clauses.starts_with("WITH") ? SourceStatus::Stalled : SourceStatus::Ended);
        }
    }

    void becomes_a_file_that_is_saved_again() {
        FakeFeed feed = tail("a\n1\n2\n3\n");
        const auto save = [&](std::string_view bytes) {
            const auto [updates, commits] = std::pair(feed.rows().size(), feed.commits);
            file_.write(bytes);
            feed.advance(50);
            return std::pair(static_cast<int>(feed.rows().size() - updates), feed.commits - commits);
        };
        QCOMPARE(save("a\n1\n5\n3\n"), std::pair(2, 1));
        QCOMPARE(feed.table(), QStringList({"1", "3", "5"}));
        QCOMPARE(save("a\n\"1\"\n\"5\"\n\"3\"\n"), std::pair(0, 1));
        QCOMPARE(save("a\n7\n"), std::pair(4, 1));
        file_.write("a\n8\n");
        feed.restart();
        file_.append("9\n");
        feed.advance(50);
        QCOMPARE(feed.table(), QStringList({"8", "9"}));
        save("a\n");
        QCOMPARE(feed.table(), QStringList());
    }

    void replaces_keys_and_lines_too() {
        FakeFeed feed = file_.read("{\"k\": 1, \"v\": 1}\n{\"k\": 2, \"v\": 1}\n",
                                   "WITH (tail = true) FORMAT JSON ENVELOPE UPSERT (KEY (k))");
        file_.write("{\"k\": 2, \"v\": 2}\n");
        feed.advance(50);
        file_.append("{\"k\": 1, \"v\": 3}\n");
        feed.advance(50);
        QCOMPARE(feed.table(), QStringList({"1|3", "2|2"}));
    }

    void waits_for_a_save_to_end() {
        FakeFeed feed = tail("a\n1\n2\n");
        std::ofstream editor(file_.path());
        editor << "a\n1\n" << std::flush;
        // It is slower than the quiet after a save, so only its open file can hold the source back.
        const std::jthread finisher([&] {
            std::this_thread::sleep_for(std::chrono::milliseconds(600));
            editor << "3\n";
            editor.close();
        });
        feed.advance(50);
        QCOMPARE(feed.table(), QStringList({"1", "3"}));
        QCOMPARE(feed.commits, 2);
    }

    void takes_no_backup_for_a_rotation() {
        FakeFeed feed = tail("a\n1\n2\n3\n");
        rotate();
        file_.write("a\n1\n2\n4\n");
        feed.advance(50);
        QCOMPARE(feed.table(), QStringList({"1", "2", "4"}));
        std::filesystem::rename(file_.path(), file_.path() + "~");
        file_.write("a\n5\n");
        feed.advance(50);
        QCOMPARE(feed.table(), QStringList({"5"}));
    }

    void finds_an_edit_that_comes_with_an_append_to_a_large_file() {
        std::string bytes = "a,b\n";
        for (int row = 0; row < 100; ++row) bytes += fmt::format("{},{}\n", row, std::string(100'000, 'x'));
        FakeFeed feed = tail(bytes);
        bytes[9'000'000] = 'y';
        file_.write(bytes + "100,z\n");
        feed.advance(50);
        QCOMPARE(feed.rows().size(), 103);
        QCOMPARE(feed.commits, 2);
    }

    void forgets_a_bad_record_once_it_is_corrected() {
        for (const std::string_view tail : {"true", "false"}) {
            FakeFeed feed = file_.read(
                "1\nx\n", fmt::format("WITH (tail = {}) FORMAT CSV WITH 1 COLUMNS", tail), "(a int)");
            feed.restart();
            QCONTAINS(feed.error(), "line 2");
            file_.write("1\n2\ny\n");
            feed.advance(1000);
            QCONTAINS(feed.error(), "line 3");
            file_.write("1\n2\n3\n");
            feed.advance(1000);
            QCOMPARE(feed.error(), "");
            QCOMPARE(feed.remark, "");
            QCOMPARE(feed.table(), QStringList({"1", "2", "3"}));
        }
    }

    void reads_what_was_rotated_while_it_was_closed() {
        for (const std::string_view first : {"1\n", ""}) {
            FakeFeed feed = tail_log(first);
            file_.write("1\n2\n");
            std::filesystem::last_write_time(
                file_.path(), std::filesystem::last_write_time(file_.path()) + std::chrono::seconds(1));
            rotate();
            file_.write("3\n");
            rotate({1});
            file_.write("4\n");
            feed.restart();
            feed.restart();
            QCOMPARE(feed.rows(), QStringList({"1", "2", "3", "4"}));
            QCOMPARE(feed.error(), "");
            cleanup();
        }
    }

    void reads_what_was_copied_before_a_truncation() {
        FakeFeed feed = tail_log("start\n1\n2\n");
        file_.append("3\n");
        std::filesystem::copy(file_.path(), rotated(1));
        file_.write("start\n");
        feed.advance(50);
        QCOMPARE(feed.rows(), QStringList({"start", "1", "2", "3", "start"}));
        file_.write("start\n4\n");
        feed.advance(50);
        file_.write("start\n5\n");
        feed.advance(50);
        QCONTAINS(feed.error(), "cannot be told from those of the files rotated before it");
    }

    void remembers_a_rotation_whose_file_is_then_removed() {
        FakeFeed feed = tail("a\n1\n");
        rotate();
        file_.write("a\n");
        feed.advance(50);
        std::filesystem::remove(rotated(1));
        file_.append("2\n");
        feed.restart();
        QCOMPARE(feed.rows(), QStringList({"1", "2"}));
        QCOMPARE(feed.error(), "");
        file_.write("a\n3\n");
        feed.advance(50);
        QCONTAINS(feed.error(), "was edited");
    }

    void fails_if_a_rotated_file_went_unread() {
        FakeFeed feed = tail_log("1\n");
        rotate();
        file_.write("2\n");
        feed.advance(50);
        std::filesystem::remove(rotated(1));
        file_.write("9\n");
        feed.restart();
        feed.restart();
        QCONTAINS(feed.error(), "while Tideline was closed");
        QCOMPARE(feed.status, SourceStatus::Failed);
    }

    void fails_while_a_file_is_edited_if_asked_to() {
        FakeFeed feed = tail("a\n1\n2\n3\n", ", on_rewrite = 'fail'");
        for (const std::string_view edited : {"a\n1\n2\n", "a\n7\n2\n3\n", "a\n1\n5\n3\n4\n"}) {
            file_.write(edited);
            feed.advance(50);
            QCONTAINS(feed.error(), "truncated or edited");
            QCOMPARE(feed.status, SourceStatus::Stalled);
        }
        feed.restart();
        QCONTAINS(feed.error(), "truncated or edited");
        file_.write("a\r\n1\r\n2\r\n3\r\n4\r\n");
        feed.restart();
        QCOMPARE(feed.error(), "");
        QCOMPARE(feed.rows(), QStringList({"1", "2", "3", "4"}));
        QCOMPARE(feed.status, SourceStatus::Running);
    }

    void finishes_a_rotated_file_before_its_successor() {
        FakeFeed feed = tail("a\n1\n");
        rotate();
        feed.advance(50);
        std::ofstream(rotated(1), std::ios::app) << "2\n";
        file_.write("a\n");
        feed.advance(1000);
        std::ofstream(rotated(1), std::ios::app) << "3\n";
        file_.append("4\n");
        feed.advance(50);
        feed.advance(50);
        QCOMPARE(feed.rows(), QStringList({"1", "2", "3", "4"}));
        feed.restart();
        QCOMPARE(feed.rows().size(), 4);
        QCONTAINS(feed.remark, "rotated");
    }

    void reads_a_truncated_file_from_its_start() {
        FakeFeed feed = file_.read("1\n2\n3", "WITH (tail = true, on_error = 'skip') FORMAT TEXT");
        file_.write("");
        feed.advance(50);
        file_.append("5\n");
        feed.advance(50);
        QCOMPARE(feed.rows(), QStringList({"1", "2", "5"}));
        QCONTAINS(feed.remark, "line 3: it was unfinished");
    }

    void lets_the_option_decide_what_a_rewrite_is() {
        FakeFeed restarting = tail("a\n1\n2\n", ", on_rewrite = 'restart'");
        FakeFeed failing = tail("a\n1\n2\n", ", on_rewrite = 'fail'");
        FakeFeed replacing = tail("a\n1\n2\n", ", on_rewrite = 'replace'");
        file_.write("a\n1\n");
        restarting.advance(50);
        QCOMPARE(restarting.rows(), QStringList({"1", "2", "1"}));
        file_.write("a\n9\n");
        std::ofstream(rotated(1)) << "a\n1\n2\n";
        replacing.advance(50);
        QCOMPARE(replacing.table(), QStringList({"9"}));
        failing.advance(50);
        QCONTAINS(failing.error(), "truncated or edited");
    }

    void refuses_a_successor_with_other_columns() {
        FakeFeed feed = tail("a,b\n1,2\n");
        file_.write("b,a\n3,4\n");
        feed.advance(50);
        QCONTAINS(feed.error(), "column \"a\" is declared where the header has \"b\"");
        QCOMPARE(feed.rows(), QStringList({"1|2"}));
    }

    void checks_a_declaration_of_nonvolatility() {
        for (const std::string_view tail : {"true", "false"}) {
            FakeFeed feed = file_.read(
                "a\n1\n",
                fmt::format("WITH (tail = {}, volatility = 'nonvolatile') FORMAT CSV WITH HEADER", tail));
            file_.write("a\n22\n");
            feed.advance(1000);
            QCONTAINS(feed.error(), "declared nonvolatile, but was edited");
            std::filesystem::remove(file_.path());
            feed.restart();
            QCONTAINS(feed.error(), "declared nonvolatile, but was removed");
            file_.write("a\n1\n");
            feed.advance(1000);
            QCOMPARE(feed.error(), "");
            QCOMPARE(feed.rows(), QStringList({"1"}));
        }
    }

    void replays_at_a_pace() {
        FakeFeed feed = file_.read("1\n2\n3\n4\n5\n", "WITH (rows_per_second = 2) FORMAT TEXT");
        QCOMPARE(feed.commits, 1);
        feed.advance(499);
        QVERIFY(feed.rows().empty());
        feed.advance(501);
        QCOMPARE(feed.rows(), QStringList({"1", "2"}));
        feed.restart();
        feed.advance(500);
        QCOMPARE(feed.rows(), QStringList({"1", "2", "3"}));
        QCOMPARE(feed.status, SourceStatus::Running);
        feed.advance(5000);
        QCOMPARE(feed.rows().size(), 5);
        QCOMPARE(feed.status, SourceStatus::Ended);
    }
};

TIDELINE_SUITE(FileFollowingTest);

}  // namespace tideline::connectors

#include "file_following_test.moc"
