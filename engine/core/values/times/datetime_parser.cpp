// Reads dates, times and timestamps: ISO 8601, and the looser spellings that PostgreSQL takes as well.
#include <span>

#include "core/error.h"
#include "core/values/ascii.h"
#include "core/values/times/datetime.h"
#include "core/values/times/local_zone.h"
#include "core/values/times/time_zone.h"

namespace tideline {
namespace {

std::optional<Word> find_calendar_name(std::span<const std::string_view> names, std::string_view word) {
    constexpr std::array<std::string_view, 5> kLongerForms{"sept", "tues", "weds", "thur", "thurs"};
    if (std::ranges::find(kLongerForms, word) != kLongerForms.end()) word = word.substr(0, 3);
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (ascii::equal_ignoring_case(word, word.size() == 3 ? names[i].substr(0, 3) : names[i]))
            return i + 1;
    }
    return std::nullopt;
}

/// Gathers whichever parts the text has. The caller then asks for those that its type needs.
class DateTimeReader {
public:
    DateTimeReader(std::string_view text, std::string_view type_name, bool time_only)
        : text_(text), rest_(text), type_name_(type_name), time_only_(time_only) {
        while (true) {
            ascii::take_while(rest_, [](char c) { return ascii::is_space(c) || c == ','; });
            if (rest_.empty()) break;
            read_part();
        }
    }

    std::optional<Word> endless() const { return endless_; }
    const std::optional<TimeZone>& zone() const { return zone_; }
    bool has_date() const { return date_part_count_ > 0; }

    Word days() const {
        const bool ordinal =
            date_part_count_ == 2 && !named_month_ && date_parts_[0].size() > 2 && date_parts_[1].size() == 3;
        if (!ordinal && !date_is_complete()) throw bad_syntax();
        // Without a long year to show the order, it is month, day, year.
        const bool year_first = date_parts_[0].size() > 2;
        const std::string_view year = date_parts_[year_first ? 0 : date_part_count_ - 1];
        const auto part = [&](std::size_t index) {
            return ascii::saturating_value(date_parts_[index + (year_first ? 1 : 0)]);
        };
        CivilDate date{ascii::saturating_value(year), 1, 1};
        if (year.size() <= 2 && !before_christ_) date.year += date.year < 70 ? 2000 : 1900;
        if (date.year == 0 || !fits_integer(TypeId::Integer, date.year)) throw bad_field();
        if (before_christ_) date.year = 1 - date.year;
        if (ordinal) {
            if (part(0) < 1 || part(0) > 366) throw bad_syntax();
            return date.days() + part(0) - 1;
        }
        date.month = named_month_.value_or(part(0));
        date.day = part(named_month_ ? 0 : 1);
        if (date.month < 1 || date.month > 12 || date.day < 1 || date.day > 31) {
            throw bad_field().with_hint("Perhaps you need a different \"datestyle\" setting.");
        }
        if (!date.is_valid()) throw bad_field();
        return date.days();
    }

    Word micros() const {
        if (time_only_ && !time_) throw bad_syntax();
        ClockTime time = time_.value_or(ClockTime());
        if (time.hour > (afternoon_ ? 12 : 24) || time.minute > 59 || time.second > 60) throw bad_field();
        if (afternoon_) time.hour = time.hour % 12 + (*afternoon_ ? 12 : 0);
        const Word micros =
            ((time.hour * 60 + time.minute) * 60 + time.second) * kMicrosPerSecond + time.micro;
        if (micros > kMicrosPerDay) throw bad_field();
        return micros;
    }

    Error bad_syntax() const {
        return Error(sqlstate::kInvalidDatetimeFormat, "invalid input syntax for type {}: \"{}\"", type_name_,
                     text_);
    }

private:
    Error bad_field() const {
        return Error(sqlstate::kDatetimeOverflow, "date/time field value out of range: \"{}\"", text_);
    }

    bool date_is_complete() const { return date_part_count_ + (named_month_ ? 1 : 0) == 3; }
    std::string_view digits() { return ascii::take_while(rest_, ascii::is_digit); }

    template <class Part>
    void set_once(std::optional<Part>& slot, Part part) {
        if (slot) throw bad_syntax();
        slot = std::move(part);
    }

    void read_part() {
        if (ascii::is_digit(rest_.front())) {
            read_number();
        } else if (ascii::is_letter(rest_.front())) {
            read_word();
        } else if (ascii::equal_ignoring_case(ascii::trimmed(text_), "-infinity")) {
            endless_ = kInfinitePast;
            rest_ = {};
        } else {
            read_offset();
        }
    }

    void add_date_part(std::string_view part) {
        if (date_is_complete()) throw bad_syntax();
        date_parts_[date_part_count_++] = part;
    }

    void skip_date_separator() {
        if (!date_is_complete() && rest_.size() > 1 &&
            (rest_[0] == '-' || rest_[0] == '/' || rest_[0] == '.'))
            rest_.remove_prefix(1);
    }

    void read_number() {
        const std::string_view number = digits();
        const bool in_date = rest_.starts_with('-') || rest_.starts_with('/');
        if (ascii::take(rest_, ':')) {
            const std::string_view minute = digits();
            if (ascii::take(rest_, ':')) {
                set_time(number, minute, digits());
            } else if (rest_.starts_with('.')) {
                set_time("", number, minute);
            } else {
                set_time(number, minute, "");
            }
        } else if ((date_is_complete() || (time_only_ && !has_date() && !in_date)) &&
                   (number.size() == 4 || number.size() == 6)) {
            set_time(number.substr(0, 2), number.substr(2, 2), number.substr(4));
        } else if (!has_date() && !named_month_ && !in_date && number.size() >= 6) {
            const std::string_view year = number.substr(0, number.size() - 4);
            const std::string_view month = number.substr(year.size(), 2);
            const std::string_view day = number.substr(year.size() + 2);
            date_parts_ = year.size() > 2 ? std::array{year, month, day} : std::array{month, day, year};
            date_part_count_ = 3;
        } else {
            add_date_part(number);
            skip_date_separator();
        }
    }

    void set_time(std::string_view hour, std::string_view minute, std::string_view second) {
        set_once(time_, {ascii::saturating_value(hour), ascii::saturating_value(minute),
                         ascii::saturating_value(second)});
        if (ascii::take(rest_, '.')) time_->micro = fraction_to_micros(digits());
    }

    void read_offset() {
        if (!rest_.starts_with('+') && !rest_.starts_with('-')) throw bad_syntax();
        const bool west = ascii::take_sign(rest_);
        ascii::take_while(rest_, ascii::is_space);
        const std::string_view first = digits();
        if (first.empty()) throw bad_syntax();
        ClockTime offset{ascii::saturating_value(first)};
        if (ascii::take(rest_, ':')) {
            offset.minute = ascii::saturating_value(digits());
            if (ascii::take(rest_, ':')) offset.second = ascii::saturating_value(digits());
        } else if (first.size() > 2) {
            offset = {offset.hour / 100, offset.hour % 100};
        }
        if (offset.hour > 15 || offset.minute > 59 || offset.second > 59) {
            throw Error(sqlstate::kInvalidTimeZoneDisplacement, "time zone displacement out of range: \"{}\"",
                        text_);
        }
        const Word seconds = (offset.hour * 60 + offset.minute) * 60 + offset.second;
        set_once(zone_, TimeZone((west ? -seconds : seconds) * kMicrosPerSecond));
    }

    void read_word() {
        const std::string_view start = rest_;
        const std::string word = ascii::lowered(ascii::take_while(rest_, ascii::is_letter));
        if (word == "t" || word == "ad" || word == "at" || word == "on" ||
            find_calendar_name(kWeekdayNames, word))
            return;
        if (const auto month = find_calendar_name(kMonthNames, word)) {
            if (date_is_complete()) throw bad_syntax();
            set_once(named_month_, *month);
            skip_date_separator();
        } else if (word == "am" || word == "pm") {
            set_once(afternoon_, word == "pm");
        } else if (word == "bc") {
            before_christ_ = true;
        } else if (word == "infinity" && ascii::trimmed(text_).size() == word.size()) {
            endless_ = kInfiniteFuture;
        } else if (word == "epoch") {
            for (const std::string_view part : {"1970", "1", "1"}) add_date_part(part);
            zone_ = TimeZone();
        } else if (word == "allballs") {
            set_once(time_, {});
        } else if (word == "now" || word == "today" || word == "tomorrow" || word == "yesterday") {
            read_present(word);
        } else {
            rest_ = start;
            read_zone_name();
        }
    }

    /// Reads the date, or the whole moment, that the word stands for in its place.
    void read_present(const std::string& word) {
        const std::optional<Word> now = LocalMoment::current();
        if (!now) {
            throw unsupported(
                fmt::format("the date/time input \"{}\" anywhere but in a query's own text", word))
                .with_hint("Use now() or current_date.");
        }
        if (!present_.empty()) throw bad_syntax();
        const Word day = day_of(TimeZone::local().to_wall_clock(*now)) + (word == "tomorrow" ? 1 : 0) -
                         (word == "yesterday" ? 1 : 0);
        present_ = word == "now" ? format_timestamp(*now, true) : format_date(day);
        rest_ = present_.append(" ").append(rest_);
    }

    void read_zone_name() {
        const std::string_view name = ascii::take_while(rest_, [](char c) { return !ascii::is_space(c); });
        const std::optional<TimeZone> zone = TimeZone::find(name);
        if (!zone && name.find('/') == std::string_view::npos) throw bad_syntax();
        set_once(zone_, zone ? *zone : TimeZone::named(ascii::lowered(name)));
    }

    std::string_view text_;
    std::string_view rest_;
    std::string_view type_name_;
    std::string present_;
    bool time_only_;

    std::array<std::string_view, 3> date_parts_;
    std::size_t date_part_count_ = 0;
    std::optional<Word> named_month_;
    bool before_christ_ = false;
    std::optional<ClockTime> time_;
    std::optional<bool> afternoon_;
    std::optional<TimeZone> zone_;
    std::optional<Word> endless_;
};

}  // namespace

Word parse_date(std::string_view text) {
    const DateTimeReader reader(text, "date", false);
    if (reader.endless()) return *reader.endless();
    reader.micros();  // A time is ignored, but must be valid.
    const Word days = reader.days();
    if (!is_valid_date(days)) throw Error(sqlstate::kDatetimeOverflow, "date out of range: \"{}\"", text);
    return days;
}

Word parse_time(std::string_view text) {
    const DateTimeReader reader(text, "time", true);
    if (reader.has_date()) reader.days();  // A date is ignored, but must be valid.
    return reader.micros();
}

Word parse_timestamp(std::string_view text, bool with_zone) {
    const DateTimeReader reader(text, with_zone ? "timestamp with time zone" : "timestamp", false);
    if (reader.endless()) return *reader.endless();
    Int128 micros = Int128{reader.days()} * kMicrosPerDay + reader.micros();
    if (with_zone && is_valid_timestamp(micros))
        micros -= reader.zone().value_or(TimeZone::local()).offset_at_local(static_cast<Word>(micros));
    if (!is_valid_timestamp(micros))
        throw Error(sqlstate::kDatetimeOverflow, "timestamp out of range: \"{}\"", text);
    return static_cast<Word>(micros);
}

}  // namespace tideline
