// A Feldera pipeline's program.
#include "core/spelling.h"
#include "core/values/ascii.h"
#include "core/values/json/json.h"
#include "export/dialects/calcite.h"
#include "export/dialects/common.h"
#include "export/dialects/connectors.h"
#include "export/dialects/dialects.h"

namespace tideline::exporting {

namespace {

std::string kafka_input(const KafkaTopic& kafka) {
    std::vector<std::string> settings;
    for (const auto& [key, value] :
         std::vector<std::pair<std::string, std::string>>{{"topic", kafka.topic},
                                                          {"start_from", "earliest"},
                                                          {"bootstrap.servers", kafka.broker},
                                                          {"security.protocol", kafka.protocol},
                                                          {"sasl.mechanism", kafka.mechanism},
                                                          {"sasl.username", kafka.user},
                                                          {"sasl.password", kafka.password}}) {
        if (!value.empty()) settings.push_back(fmt::format(R"("{}": {})", key, quoted_json(value)));
    }
    return fmt::format(R"([{{
    "transport": {{"name": "kafka_input", "config": {{
{}
    }}}},
    "format": {{"name": "json", "config": {{"update_format": "raw", "array": false}}}}
}}])",
                       indented(indented(joined(settings, ",\n"))));
}

class FelderaWriter final : public CalciteGrammar {
public:
    explicit FelderaWriter(Job& job)
        : CalciteGrammar("Feldera", {Feature::ThetaJoins, Feature::EmptyTotals, Feature::GroupingSets},
                         {{"sum", "n", "SUM(CAST($1 AS DECIMAL(38, 6)))"},
                          {"bool_and every", "b", "BOOL_AND($1)"},
                          {"bool_or", "b", "BOOL_OR($1)"},
                          {"greatest", "ilnfsdt ...", "GREATEST_IGNORE_NULLS($*)"},
                          {"least", "ilnfsdt ...", "LEAST_IGNORE_NULLS($*)"},
                          {"md5", "s", "MD5($1)"},
                          {"ascii", "s", "ASCII($1)"},
                          {"reverse", "s", "REVERSE($1)"},
                          {"repeat", "s i", "REPEAT($*)"},
                          {"concat", "s ...", "CONCAT_WS('', $*)"},
                          {"concat_ws", "s s ...", "CONCAT_WS($*)"},
                          {"||", "il s", "(CAST($1 AS VARCHAR) || $2)"},
                          {"||", "s il", "($1 || CAST($2 AS VARCHAR))"},
                          {"date_trunc", "'year|month|day|hour|minute t", "TIMESTAMP_TRUNC($2, @1)"},
                          {"cast", "n n", "", "Feldera may cut off the digits that Tideline rounds."}},
                         '"'),
          job_(job) {}

    std::string name(std::string_view name) const override {
        if (ascii::lowered(name).starts_with("feldera")) throw reserved(name);
        return CalciteGrammar::name(name);
    }
    std::string relation(const Object& object) const override {
        const std::string own = ascii::lowered(object.name.to_string());
        if (own == "now" || own == "user") throw reserved(own);
        return CalciteGrammar::relation(object);
    }
    std::string constant(const Type& type, const std::string& value) const override {
        if (type.is(TypeId::Timestamp) && value.size() > std::string_view("2000-01-01 00:00:00.000").size())
            throw lacks("the timestamp " + value);
        return CalciteGrammar::constant(type, value);
    }
    std::string type(const Type& type) const override {
        if (type.is(TypeId::Real)) return "REAL";
        const bool is_timestamp = type.is(TypeId::Timestamp) || type.is(TypeId::TimestampTz);
        return is_timestamp ? "TIMESTAMP" : CalciteGrammar::type(type);
    }
    std::string_view loss(const Type& type) const override {
        if (type.id == TypeId::TimestampTz)
            return "Feldera has no time zones, so its values must be given in UTC.";
        return type.id == TypeId::Timestamp ? "Feldera may keep only milliseconds."
                                            : CalciteGrammar::loss(type);
    }

    std::string write(const Object& object) const {
        if (object.kind() == Kind::Index) return skip_index(job_, object);
        if (object.kind() == Kind::Sink)
            throw Inexpressible("a sink", "In Feldera, give the view an output connector instead.");
        if (object.is<catalog::View>()) return view_statement(job_, *this, object, job_.is_result(object));
        if (!is_input(object)) return {};
        const std::optional<KafkaTopic> kafka = plain_kafka_source(object);
        if (!kafka || !kafka->is(KafkaTopic::Encoding::JsonFields, KafkaTopic::Envelope::None))
            return stand_in_table(job_, *this, object) + " WITH ('materialized' = 'true');\n";
        caution_about_json_fields(job_);
        return fmt::format("CREATE TABLE {} {} WITH ('connectors' = {});\n", relation(object),
                           listed(definable_columns(job_, *this, object)),
                           quote_literal(kafka_input(*kafka)));
    }

private:
    static Inexpressible reserved(std::string_view name) {
        return {fmt::format("the name {}", name), "Feldera keeps it for itself."};
    }

    Job& job_;
};

}  // namespace

std::vector<File> write_feldera(Job& job) {
    const FelderaWriter writer(job);
    return {{"feldera.sql", comment("For Feldera, from Tideline. Fill in each value written as <…>.") +
                                job.script([&](const Object& object) { return writer.write(object); })}};
}

}  // namespace tideline::exporting
