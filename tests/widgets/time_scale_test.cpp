#include "frontiers/lane_layout.h"
#include "frontiers/lane_text.h"
#include "support/suites.h"

namespace tideline::widgets {

class TimeScaleTest : public QObject {
    Q_OBJECT

    static constexpr api::Time kNoon = 1'700'049'600'000;

private slots:
    void maps_times_to_pixels_and_back() {
        for (const api::Time now : {api::Time{5000}, kNoon, api::kEndOfTime - 500}) {
            const TimeScale scale(now, 1000, 100, 1100);
            QCOMPARE(scale.x(now), 1020.0);
            QCOMPARE(scale.x(now - 1), 1019.0);
            QCOMPARE(scale.time_at(100).value(), now - 920);
            QCOMPARE(scale.time_at(scale.x(now + 7)).value(), now + 7);
            QCOMPARE(scale.clamped_x(0), 100.0);
            QCOMPARE(scale.clamped_x(api::kEndOfTime), 1100.0);
        }
    }

    void has_no_times_beyond_either_end() {
        const TimeScale early(3, 10, 0, 1000);
        QVERIFY(!early.time_at(0));
        QCOMPARE(early.ticks(1), std::vector<api::Time>({0, 1, 2, 3}));
        const TimeScale late(api::kEndOfTime, 100, 0, 1000);
        QVERIFY(!late.time_at(1000));
        QCOMPARE(late.ticks(50).size(), 2U);
    }

    void chooses_round_steps() {
        const TimeScale scale(kNoon, 100'000, 0, 1000);
        QCOMPARE(scale.round_step(4, true), 500U);
        QCOMPARE(scale.round_step(120, true), 15'000U);
        QCOMPARE(scale.round_step(120, false), 20'000U);
        QCOMPARE(scale.ticks(60'000), std::vector<api::Time>({kNoon - 60'000, kNoon}));
        QCOMPARE(tick_label(kNoon, 60'000, {}), "12:00:00");
        QCOMPARE(tick_label(kNoon + 200, 200, {}), "12:00:00.200");
        QCOMPARE(tick_label(40, 10, {"ledger", false, 42, false}), "40");
    }

    void an_axis_of_dates_goes_by_months() {
        constexpr double kDay = 86'400'000;
        const TimeScale scale(kNoon, 100 * kDay, 0, 1000);
        QStringList labels;
        for (const api::Time tick : scale.date_ticks(scale.round_step(160, true)))
            labels << date_tick_label(static_cast<double>(tick), scale.round_step(160, true));
        QCOMPARE(labels, QStringList({"2023-09-01", "2023-10-01", "2023-11-01"}));
        QCOMPARE(date_tick_label(kNoon, 3'600'000), "2023-11-15 12:00");
        QCOMPARE(date_tick_label(kNoon, 5000), "12:00:00");
    }

    void a_fitting_span_shows_all_the_history_kept() {
        for (const api::Time history : {0, 9'000, 33'000, 60'000})
            QVERIFY(TimeScale(kNoon, span_to_fit(history, true), 0, 1000).x(kNoon - history) > 0);
    }

    void bins_do_not_depend_on_where_the_axis_starts() {
        const auto bins = bin_activity({{90, 9}, {110, 1}, {190, 2}, {400, 4}}, 105, 100);
        QCOMPARE(bins.size(), 2U);
        QCOMPARE(bins[0].time, 100U);
        QCOMPARE(bins[0].updates, 3U);
    }

    void gives_a_lane_only_to_what_has_frontiers() {
        const api::Overview overview{
            .timelines = {{"system"}, {"unused"}, {"ledger", false, 42, false}},
            .objects = {{.name = "view", .timeline = "system"},
                        {.name = "entries", .timeline = "ledger", .frontiers = api::Frontiers{20, 42}},
                        {.name = "table", .timeline = "system", .frontiers = api::Frontiers{}}}};
        const auto groups = lay_out_lanes(overview);
        QCOMPARE(groups.size(), 2U);
        QCOMPARE(groups[0].objects.size(), 1U);
        QCOMPARE(groups[1].top, groups[0].bottom());
        QVERIFY(!groups[1].object_at(groups[1].top));

        const api::Object& entries = *groups[1].object_at(groups[1].lane_top(0));
        QCOMPARE(lane_status(*entries.frontiers, *groups[1].timeline), "upper 42");
        QVERIFY(lane_description(entries, false, 19, 1).contains("At 19: compacted"));
        QVERIFY(lane_description(entries, false, 20, 1).contains("At 20: readable"));
        QVERIFY(lane_description(entries, false, 42, 1).contains("At 42: not yet known"));
    }
};

TIDELINE_SUITE(TimeScaleTest);

}  // namespace tideline::widgets

#include "time_scale_test.moc"
