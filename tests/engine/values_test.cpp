// The text forms and the order of values. The expected texts are PostgreSQL's.
#include <QRegularExpression>
#include <random>

#include "core/error.h"
#include "core/values/numbers/numeric.h"
#include "core/values/order.h"
#include "core/values/plain_values.h"
#include "core/values/text_form.h"
#include "core/values/times/datetime.h"
#include "support/suites.h"

namespace tideline {
namespace {

struct Spelling {
    Type type;
    std::string written;
    std::string printed;  ///< Or the SQLSTATE of the refusal.
};

std::vector<Spelling> spellings() {
    using enum TypeId;
    const Type pair = Type::record_of({{"a", Integer}, {"b", Text}});
    return {
        {Boolean, " YES ", "t"},
        {SmallInt, "32768", "22003"},
        {BigInt, "+12", "12"},
        {Real, "1234567", "1.234567e+06"},
        {Double, "0.00001", "1e-05"},
        {Double, "1e23", "9.999999999999999e+22"},
        {Numeric, "-1.50e1", "-15.0"},
        {Numeric, "1e131072", "22003"},
        {Text, "\xC3(", "22021"},
        {Bytea, "a\\001", "\\x6101"},
        {Uuid, "{A0EEBC999C0B4EF8BB6D6BB9BD380A11}", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
        {Date, "January 8, 99 BC", "0099-01-08 BC"},
        {Date, "2023-02-29", "22008"},
        {Date, "2023-02-01 Jan 5", "22007"},
        {TimeOfDay, "04:05:06.5 PM", "16:05:06.5"},
        {Timestamp, "2024-01-05T10:00:00+05:30", "2024-01-05 10:00:00"},
        {TimestampTz, "2024-10-27 02:30 europe/oslo", "2024-10-27 01:30:00+00"},
        {TimestampTz, "2024-01-01 00:00 Europe/../UTC", "22023"},
        {Interval, "-1-2 +3 -4:05:06", "-1 years -2 mons +3 days -04:05:06"},
        {Interval, "P1.5WT2S", "10 days 12:00:02"},
        {Jsonb, R"({"bb":1e2,"c":"\u00e9\n","bb":[1.50]})", R"({"c": "é\n", "bb": [1.50]})"},
        {Jsonb, std::string(100000, '['), "54001"},
        {Type::array_of(Text), R"({ a b ,NULL,"null",a\,b})", R"({"a b",NULL,"null","a,b"})"},
        {Type::array_of(Integer), "{{1}}", "0A000"},
        {pair, "(,x y)", "(,\"x y\")"},
    };
}

std::string reprinted(const Type& type, const std::string& text) {
    try {
        return format_value(type, parse_value(type, text));
    } catch (const Error& error) {
        return std::string(error.state.code);
    }
}

}  // namespace

class ValuesTest : public QObject {
    Q_OBJECT

private slots:
    void the_quick_reader_of_numbers_takes_just_the_plain_ones() {
        const QRegularExpression plain(R"(^(?!-[0.]*$)-?(0|[1-9]\d*)(\.\d+)?$)");
        constexpr std::string_view kCharacters = "00112345678999..-/:e\xb0";
        std::mt19937 random(1);
        for (int turn = 0; turn < 100'000; ++turn) {
            std::string text(random() % 17, '0');
            for (char& each : text) each = kCharacters[random() % (turn % 2 == 0 ? 15 : kCharacters.size())];
            const std::optional<PlainDecimal> number = read_plain_decimal(text);
            const bool is_plain = text.size() <= 15 && plain.match(QString::fromLatin1(text)).hasMatch();
            QVERIFY2(number.has_value() == is_plain, text.c_str());
            if (number) QCOMPARE(Numeric(number->coefficient, number->scale).to_string(), text);
        }
    }

    void textIsReadAndPrintedAsInPostgres() {
        for (const auto& [type, written, printed] : spellings()) QCOMPARE(reprinted(type, written), printed);
    }

    void mangledTextIsRefusedOrSurvivesARoundTrip() {
        constexpr std::string_view kNoise = "0123456789999 -+.,:/eTP\"\\{}[]()\xC3";
        std::mt19937 random(5);
        for (const Spelling& spelling : spellings()) {
            for (int trial = 0; trial < 500; ++trial) {
                std::string text = spelling.written.substr(0, 60);
                for (int edit = 0; edit <= trial % 3; ++edit) {
                    const std::size_t place = random() % (text.size() + 1);
                    const std::size_t removed = random() % 3;
                    text.replace(place, removed, trial % 50 == 0 ? 20 : trial % 2,
                                 kNoise[random() % kNoise.size()]);
                }
                Value value;
                try {
                    value = parse_value(spelling.type, text);
                } catch (const Error& error) {
                    QVERIFY2(error.state != sqlstate::kInternalError, text.c_str());
                    continue;
                }
                QVERIFY2(parse_value(spelling.type, format_value(spelling.type, value)) == value,
                         text.c_str());
            }
        }
    }

    void equalValuesShareOneCanonicalSpelling() {
        using enum TypeId;
        const std::vector<Spelling> twins{{Numeric, "1.0", "1.000"},
                                          {Double, "0", "-0"},
                                          {Interval, "1 mon", "29 days 24:00"},
                                          {Jsonb, R"({"a": [1.0]})", R"({"a": [1]})"},
                                          {Type::array_of(Numeric), "{0,NULL}", "{0.0,NULL}"}};
        for (const auto& [type, one, other] : twins) {
            const Value a = parse_value(type, one);
            const Value b = parse_value(type, other);
            QVERIFY2(has_many_spellings(type) && a != b && compare_values(type, a, b) == 0, one.c_str());
            QVERIFY2(canonical_value(type, a) == canonical_value(type, b), one.c_str());
        }
    }

    void valuesSortAsInPostgres() {
        const std::vector<std::pair<Type, std::vector<std::string>>> ascending{
            {TypeId::Double, {"-Infinity", "-1", "0", "5e-324", "Infinity", "NaN"}},
            {TypeId::Numeric, {"-Infinity", "-1e50", "0.09", "0.1", "1e50", "Infinity", "NaN"}},
            {TypeId::Text, {"", "Z", "a", "é"}},
            {TypeId::Jsonb, {"[]", "null", "\"b\"", "1", "true", "[9]", "[1, 2]", "{}"}},
            {Type::array_of(TypeId::Integer), {"{}", "{1}", "{1,2}", "{1,NULL}", "{2}"}}};
        for (const auto& [type, texts] : ascending) {
            for (std::size_t i = 1; i < texts.size(); ++i) {
                QVERIFY2(
                    compare_values(type, parse_value(type, texts[i - 1]), parse_value(type, texts[i])) < 0,
                    texts[i].c_str());
            }
        }
    }

    void theCalendarAgreesWithTheStandardLibrary() {
        for (Word days = kFirstDay; days < 4000000; days += 97) {
            const std::chrono::year_month_day expected{std::chrono::sys_days(std::chrono::days(days))};
            const CivilDate date = CivilDate::of(days);
            QVERIFY(date.year == int{expected.year()} && date.month == unsigned{expected.month()} &&
                    date.day == unsigned{expected.day()});
            QCOMPARE(date.days(), days);
        }
    }
};

TIDELINE_SUITE(ValuesTest);

}  // namespace tideline

#include "values_test.moc"
