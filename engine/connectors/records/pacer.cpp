#include "connectors/records/pacer.h"

#include <cmath>

#include "core/values/times/datetime.h"

namespace tideline::connectors {

catalog::Pace pace_of(const ConnectorOptions& options, const Schema& columns,
                      const std::string& usual_column) {
    constexpr Word kMaxRowsPerSecond = 1'000'000'000;
    catalog::Pace pace{options.number("rows_per_second", 1, kMaxRowsPerSecond)};
    if (const std::optional<Value> speed = options.value("replay_speed", TypeId::Double)) {
        pace.speed = std::bit_cast<double>(speed->word());
        if (std::isnan(*pace.speed) || *pace.speed < 0.001 || *pace.speed > 1e9)
            throw options.invalid("replay_speed", "from 0.001 to 1000000000");
        if (pace.rows_per_second)
            throw options.invalid("replay_speed", "left out when there is rows_per_second");
    }
    const auto column =
        std::ranges::find(columns, options.text("replay_by").value_or(usual_column), &Field::name);
    if (column != columns.end() && catalog::event_time_type(column->type))
        pace.column = column - columns.begin();
    if (options.find("replay_by") != nullptr && !pace.column)
        throw options.invalid("replay_by", "the name of a column that is a timestamp, a date or an integer");
    if (pace.speed && !pace.column) {
        throw Error(sqlstate::kInvalidParameterValue,
                    "replay_speed needs to know which column has the rows' times")
            .with_hint("Add replay_by = 'at', or give that column a watermark.")
            .at(options.find("replay_speed")->position);
    }
    return pace;
}

void Pacer::set_pace(const catalog::Pace& pace, Time now) {
    if (std::exchange(pace_, pace).column != pace.column || !pace.speed) replayed_.reset();
    rebase(now);
}

void Pacer::rebase(Time now) {
    start_ = now;
    records_ = 0;
    origin_ = replayed_;
}

Time Pacer::next_read() const {
    if (!pace_.rows_per_second) return 0;
    const auto rate = static_cast<Time>(*pace_.rows_per_second);
    return start_ + ((records_ + 1) * 1000 + rate - 1) / rate;
}

std::optional<Word> Pacer::time_of(const Row& row) const {
    if (!pace_.speed) return {};
    const Value& time = row[pace_.column.value()];
    const Type& type = columns_[*pace_.column].type;
    if (time.is_null() || !is_finite_time(time.word())) return {};
    return type.is(TypeId::Date) ? time.word() * (kMicrosPerDay / 1000)
                                 : floor_divide(time.word(), catalog::ticks_per_ms(type));
}

Time Pacer::due(const Row& row) const {
    const std::optional<Word> time = time_of(row);
    if (!time || !origin_ || *time <= *origin_) return 0;
    const double wait = (static_cast<double>(*time) - static_cast<double>(*origin_)) / *pace_.speed;
    return start_ + static_cast<Time>(std::min(std::ceil(wait), 0x1p50));
}

void Pacer::note_given(const Row& row, Time now) {
    replayed_ = std::max(replayed_, time_of(row));
    if (!origin_) rebase(now);
}

}  // namespace tideline::connectors
