// Sheets against a plain map, with no window.

#include <QRandomGenerator>

#include "chart/series.h"
#include "inspector/verification.h"
#include "support/suites.h"

namespace tideline::widgets {

class SheetTest : public QObject {
    Q_OBJECT

    using Counts = std::map<int, std::int64_t>;

    class Numbers final : public api::Rows {
    public:
        explicit Numbers(const Counts& diffs) : rows_(diffs.rbegin(), diffs.rend()) {}

        std::size_t size() const override { return rows_.size(); }
        std::int64_t diff(std::size_t row) const override { return rows_[row].second; }
        std::optional<std::string> text(std::size_t row, std::size_t /*column*/) const override {
            return std::to_string(rows_[row].first);
        }
        int compare(std::size_t row, std::size_t /*column*/, const Rows& other,
                    std::size_t other_row) const override {
            return rows_[row].first - static_cast<const Numbers&>(other).rows_[other_row].first;
        }

    private:
        std::vector<std::pair<int, std::int64_t>> rows_;
    };

    static api::Changes changes(api::Time time, const Counts& diffs) {
        return {time, {std::make_shared<Numbers>(diffs)}};
    }

    static Sheet sheet_of(const Counts& rows) {
        Sheet sheet(api::Started{{{"n", "integer", api::ResultColumn::Category::Number}}, true});
        sheet.load_snapshot(changes(1, rows));
        return sheet;
    }

    static bool agrees(const Sheet& sheet, const Counts& truth) {
        std::vector<std::pair<int, std::int64_t>> wanted;
        std::vector<std::pair<int, std::int64_t>> shown;
        std::int64_t total = 0;
        for (const auto& [number, copies] : truth) {
            if (copies == 0 || !QString::number(number).contains(sheet.arrangement().filter)) continue;
            wanted.emplace_back(number, copies);
            total += copies;
        }
        if (sheet.arrangement().key) std::ranges::reverse(wanted);
        const Lines& lines = sheet.lines(SheetPart::Rows);
        for (std::size_t i = 0; i < lines.size(); ++i) {
            if (lines.position_of(lines[i]) != i) return false;
            if (lines[i].copies != 0) shown.emplace_back(std::stoi(*lines[i].row.text(0)), lines[i].copies);
        }
        return shown == wanted && lines.copies() == total;
    }

private slots:
    void a_stopped_sort_or_filter_leaves_the_sheet_as_it_was() {
        const Counts rows{{1, 1}, {2, 1}, {12, 1}};
        Sheet sheet = sheet_of(rows);
        std::stop_source stop;
        stop.request_stop();
        for (const Arrangement& unwanted : {Arrangement{SortKey{0, true}}, Arrangement{std::nullopt, "2"}}) {
            sheet.arrange(unwanted, stop.get_token());
            QVERIFY(sheet.arrangement() == Arrangement() && agrees(sheet, rows));
        }
    }

    void every_sheet_stays_right_while_later_ones_are_made_from_it() {
        for (quint32 seed = 1; seed <= 5; ++seed) {
            QRandomGenerator random(seed);
            std::vector<std::pair<Sheet, Counts>> history{{sheet_of({{7, 2}}), {{7, 2}}}};
            for (api::Time time = 2; time < 60; time += 2) {
                auto [sheet, truth] = history.back();
                std::vector<api::Changes> frame;
                for (const api::Time each : {time, time + 1}) {
                    Counts diffs;
                    for (int i = random.bounded(120); i > 0; --i) {
                        const int number = random.bounded(500);
                        diffs[number] = truth[number] > 0 && random.bounded(3) > 0 ? -truth[number] : 1;
                    }
                    for (const auto& [number, diff] : diffs) truth[number] += diff;
                    frame.push_back(changes(each, diffs));
                }
                if (random.bounded(2) == 0)
                    sheet.arrange({random.bounded(2) == 0 ? std::optional(SortKey{0, true}) : std::nullopt,
                                   QStringList{"", "1", "12", "2"}[random.bounded(4)]});
                if (random.bounded(2) == 0) sheet.settle(time - 1);
                const bool all_linger = random.bounded(2) == 0;
                sheet.apply(frame, all_linger ? 10'000 : 20);

                Tally net;
                for (const auto& [number, copies] : truth) {
                    const std::int64_t diff = copies - history.back().second[number];
                    (diff > 0 ? net.added : net.removed) += std::abs(diff);
                }
                QVERIFY(!all_linger || std::pair(sheet.net_change().added, sheet.net_change().removed) ==
                                           std::pair(net.added, net.removed));
                history.emplace_back(sheet, truth);
            }
            for (const auto& [sheet, truth] : history)
                QVERIFY2(agrees(sheet, truth), qPrintable(QString("seed %1").arg(seed)));
        }
    }

    void a_comparison_lists_what_differs() {
        const Explanation finding =
            compare_sheets(sheet_of({{1, 1}, {2, 3}, {3, 1}}), sheet_of({{1, 1}, {2, 1}, {4, 1}}), 1, "9");
        QCOMPARE(finding.title, "✗ They differ");
        QCOMPARE(finding.data, "−2× 2\n− 3\n+ 4");
    }

    void a_chart_over_time_undoes_the_log_from_the_time_shown() {
        Sheet sheet = sheet_of({{10, 1}});
        sheet.apply(std::vector{changes(4, {{5, 2}})}, 0);
        const Sheet earlier = sheet;
        sheet.apply(std::vector{changes(7, {{10, -1}, {1, 1}})}, 0);
        const auto points = [&](const Sheet& shown, api::Time time) {
            const ResultSnapshot result{
                std::make_shared<Sheet>(shown), time, std::make_shared<Sheet>(sheet), 9, {{"n"}}, false};
            const ChartData data = plot(result, {.values = {"n"}, .columns = {"n"}}, 300);
            QStringList texts;
            for (const Series::Point& point : data.series.at(0).points)
                texts << point.label + ':' + QString::number(point.y);
            return texts.join(' ');
        };
        QCOMPARE(points(sheet, 9), "1:10 4:20 7:11 9:11");
        QCOMPARE(points(earlier, 4), "1:10 4:20");
    }

    void removed_rows_do_not_crowd_out_a_small_result() {
        Sheet sheet = sheet_of({{0, 1}, {1, 1}});
        for (int n = 2; n < 10; ++n) sheet.apply(std::vector{changes(n, {{n - 1, -1}, {n, 1}})}, 100);
        QCOMPARE(sheet.lines(SheetPart::Rows).size(), 3U);
    }
};

TIDELINE_SUITE(SheetTest);

}  // namespace tideline::widgets

#include "sheet_test.moc"
