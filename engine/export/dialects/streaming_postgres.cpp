#include "export/dialects/streaming_postgres.h"

namespace tideline::exporting {

std::vector<Rule> with_streaming_postgres_rules(std::vector<Rule> own) {
    constexpr std::string_view kOtherDigits = "The result is rounded to another number of digits.";
    constexpr std::string_view kDateUnits = "'year|quarter|month|week|day|dow|isodow|doy dtz";
    own.insert(own.end(),
               {
                   {"= <> < <= > >=", "bilnrfsydctzvu bilnrfsydctzvu"},
                   {"= <>", "j j"},
                   {"+ - * %", "iln iln"},
                   {"+ - * /", "ilnrf rf"},
                   {"+ - * /", "rf iln"},
                   {"/", "il il"},
                   {"/", "iln iln", "", kOtherDigits},
                   {"- + abs", "ilnrf"},
                   {"mod", "iln iln"},
                   {"ceil floor round trunc", "nf"},
                   {"round", "n i"},
                   {"sqrt exp ln log10 sin cos tan cbrt", "f"},
                   {"power pow", "f ilnf"},
                   {"+ -", "dtz v"},
                   {"-", "d d"},
                   {"-", "t t"},
                   {"-", "z z"},
                   {"extract", kDateUnits},
                   {"extract", "'hour|minute|second|epoch tz"},
                   {"date_trunc", "'year|quarter|month|week|day|hour|minute|second tz"},
                   {"||", "s s"},
                   {"~~ !~~ ~~* !~~* starts_with position", "s s"},
                   {"replace translate", "s s s"},
                   {"split_part", "s s +"},
                   {"lower upper length char_length octet_length btrim ltrim rtrim reverse ascii", "s"},
                   {"btrim ltrim rtrim", "s s"},
                   {"left right repeat", "s i"},
                   {"substr substring", "s i", "substring($*)"},
                   {"substr substring", "s i i", "substring($*)"},
                   {"concat", "sil ..."},
                   {"concat_ws", "s sil ..."},
                   {"-> ->>", "j si"},
                   {"@> <@", "j j"},
                   {"jsonb_typeof jsonb_array_length jsonb_array_elements jsonb_array_elements_text", "j"},
                   {"unnest", "a"},
                   {"generate_series", "i i ..."},
                   {"coalesce", "* ..."},
                   {"nullif greatest least", "bilnrfsdctzv ..."},
                   {"count row_number rank dense_rank", ""},
                   {"count array_agg lag lead first_value last_value", "*"},
                   {"lag lead", "* #"},
                   {"min max", "ilnrfsdtz"},
                   {"bool_and bool_or", "b"},
                   {"string_agg", "s s"},
                   {"sum", "iln"},
                   {"sum avg", "rf", "", kFloatSum},
                   {"avg", "iln", "", kOtherDigits},
                   {"stddev_pop stddev_samp var_pop var_samp", "ilnrf", "", kOtherDigits},
                   {"cast", "nf il", "CAST(round($1) AS $T)"},
                   {"cast", "ilnrf ilrf"},
                   {"cast", "iln n"},
                   {"cast", "s bilnrfsdctzvuj"},
                   {"cast", "bildtuj s"},
                   {"cast", "dtz dtz"},
                   {"cast", "b b"},
               });
    return own;
}

}  // namespace tideline::exporting
