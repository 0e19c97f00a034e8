// RisingWave, where a table with a connector holds a source's rows.
#include "export/dialects/common.h"
#include "export/dialects/connectors.h"
#include "export/dialects/dialects.h"
#include "export/dialects/streaming_postgres.h"

namespace tideline::exporting {

namespace {

constexpr int kRisingWaveDigits = 28;
constexpr std::string_view kHalves = "Its manual does not say which way a half is rounded.";

std::string rounded_cast(std::string_view /*name*/, std::span<const Written> values) {
    const Type& type = values[1].type;
    return type.precision < 0 ? ""
                              : fmt::format("round(CAST({} AS numeric), {})", values[0].text, type.scale);
}

std::string binned_by_epoch(std::string_view /*name*/, std::span<const Written> values) {
    const std::string start =
        "to_timestamp(CAST(floor((extract(epoch FROM $2) - extract(epoch FROM $3)) / extract(epoch FROM $1)) "
        "* "
        "extract(epoch FROM $1) + extract(epoch FROM $3) AS double precision))";
    return apply_spelling(values[1].type.is(TypeId::Timestamp) ? "(" + start + " AT TIME ZONE 'UTC')" : start,
                          values);
}

class RisingWaveWriter final : public Grammar {
public:
    explicit RisingWaveWriter(Job& job)
        : Grammar("RisingWave",
                  {Feature::Coercion, Feature::EmptyTotals, Feature::GroupingSets, Feature::DistinctOn,
                   Feature::OrderedAggregates, Feature::Offset, Feature::SetFunctions,
                   Feature::OuterFunctions, Feature::Ordinality, Feature::RowNumbers, Feature::EmitOnClose,
                   Feature::OrderedSets, Feature::Now},
                  with_streaming_postgres_rules(
                      {{"grouping", "* ..."},
                       {"abs", "rf", "", "Its manual has this only for exact numbers."},
                       {"mod", "iln iln", "($1 % $2)"},
                       {"round", "nf", "", kHalves},
                       {"round", "n i", "", kHalves},
                       {"cast", "nrf il", "", kHalves},
                       {.names = "cast", .arguments = "nrfs n", .caution = kHalves, .spell = rounded_cast},
                       {"+ -", "z v", "", "The interval must have no days, months or years."},
                       {"+ -", "d i"},
                       {"rpad", "s i"},
                       {"rpad", "s i s"},
                       {"cardinality", "a"},
                       {"make_date", "i i i"},
                       {"to_date", "s !", "", "It may read a format less freely."},
                       {"percentile_cont percentile_disc", "nf"},
                       {"mode", ""},
                       {.names = "date_bin", .arguments = "w tz tz", .spell = binned_by_epoch},
                       {"md5", "s", "md5(convert_to($1, 'UTF8'))"},
                       // Its own give NULL for empty text and for no copies, and trim all white space.
                       {"ascii", "s", "CASE WHEN $1 = '' THEN 0 ELSE ascii($1) END"},
                       {"repeat", "s +"},
                       {"repeat", "s i", "CASE WHEN $2 < 1 THEN left($1, 0) ELSE repeat($*) END"},
                       {"btrim", "s", "btrim($1, ' ')"},
                       {"ltrim", "s", "ltrim($1, ' ')"},
                       {"rtrim", "s", "rtrim($1, ' ')"},
                       {"lower upper", "s", "", "RisingWave may change the case of ASCII letters only."}})),
          job_(job) {}

    /// No type takes a length or a precision.
    std::string type(const Type& type) const override {
        if (type.array) return this->type(type.element()) + "[]";
        if (type.id == TypeId::Json) throw lacks("the type " + type.short_name());
        return type.is_string() || type.id == TypeId::Uuid || type.id == TypeId::Enum
                   ? "varchar"
                   : Grammar::type(type.without_modifiers());
    }
    std::string_view loss(const Type& type) const override {
        if (type.id == TypeId::Uuid) return "RisingWave has no such type, so it is text.";
        if (type.id == TypeId::Char) return kUnpadded;
        if (type.id != TypeId::Numeric) return "";
        return exceeds_digits(type, kRisingWaveDigits)
                   ? "RisingWave keeps 28 digits."
                   : "RisingWave has no declared precision, and rounds no stored value to a scale.";
    }

    bool takes_window(const WindowUse& use) const override {
        if (!use.is_framed())
            return !use.order.empty() && use.call.arguments.size() < 3 &&
                   (use.call.arguments.size() < 2 || use.call.arguments[1]->as<ast::Literal>() != nullptr);
        if (!is_among(use.call.name, {"count", "sum", "avg", "min", "max", "first_value", "last_value"}))
            return false;
        // A frame of RANGE takes one key, which can be added to.
        const bool has_range =
            use.order.size() == 1 && (use.order.front().is_number() || use.order.front().has_date());
        return use.counts_rows() || (use.has_default_frame() && (use.order.empty() || has_range));
    }
    OwnWindows windows(const TimeWindows& terms) const override {
        using enum TimeWindows::Kind;
        const Type& time = terms.relation->columns[terms.place].type;
        if (terms.kind == Session || !time.has_date() || time.is(TypeId::Date) ||
            terms.size % terms.slide != 0 || (terms.kind == Hop && terms.may_lack_time()))
            return {};
        return {fmt::format("{}({}, {}, {}{}{})", terms.function(), relation(*terms.relation),
                            name(terms.column()), terms.kind == Hop ? interval(terms.slide) + ", " : "",
                            interval(terms.size), terms.offset == 0 ? "" : ", " + interval(terms.offset))};
    }
    std::string as_of_join(const AsOfUse& use) const override {
        return use.equalities.empty() ? "" : use.in_tideline();
    }

    std::string write(const Object& object) const {
        if (const std::optional<ScalarFunction> function = scalar_function(job_, *this, object)) {
            return fmt::format("CREATE FUNCTION {}({}) RETURNS {} LANGUAGE sql\nRETURN {};\n",
                               relation(object), function->parameters, function->result, function->value);
        }
        if (is_declaration(object.kind())) return absent_declaration(*this, object);
        switch (object.kind()) {
            case Kind::View:
            case Kind::Check:
            case Kind::MaterializedView: return view_statement(job_, *this, object, job_.is_result(object));
            case Kind::Index: return skip_index(job_, object);
            case Kind::Sink: return sink(object);
            default: return input(object);
        }
    }

private:
    using Settings = std::vector<std::pair<std::string, std::string>>;

    std::string interval(Word micros) const { return "INTERVAL " + text(interval_text(micros)); }

    /// From CREATE to what follows its columns.
    std::string table(const Object& input) const {
        std::vector<std::string> items = definable_columns(job_, *this, input);
        const std::optional<Watermark> watermark = job_.keep_watermark(input);
        if (watermark) {
            job_.caution("WATERMARK",
                         "Each of RisingWave's workers has its own, so it may take a row that is late here.");
            items.push_back(fmt::format("WATERMARK FOR {0} AS {0} - {1}", name(watermark->column().name),
                                        interval(watermark->delay)));
        }
        return fmt::format("CREATE TABLE {} {}{}", relation(input), listed(items),
                           watermark ? " APPEND ONLY" : "");
    }

    std::string with(const Settings& settings) const {
        std::vector<std::string> items;
        for (const auto& [key, value] : settings) {
            if (!value.empty()) items.push_back(key + " = " + text(value));
        }
        return "WITH " + listed(items);
    }

    std::string kafka_clauses(const KafkaTopic& kafka, const Settings& more) const {
        Settings settings{{"connector", "kafka"},
                          {"topic", kafka.topic},
                          {"properties.bootstrap.server", kafka.broker},
                          {"properties.security.protocol", kafka.protocol},
                          {"properties.sasl.mechanism", kafka.mechanism},
                          {"properties.sasl.username", kafka.user},
                          {"properties.sasl.password", kafka.password}};
        settings.insert(settings.end(), more.begin(), more.end());
        constexpr std::array kFormats{"PLAIN", "UPSERT", "DEBEZIUM"};
        return fmt::format("{} FORMAT {} ENCODE JSON", with(settings),
                           kFormats.at(static_cast<std::size_t>(kafka.envelope)));
    }

    static std::string ssl_mode(const std::string& libpq_mode) {
        if (libpq_mode.starts_with("verify")) return libpq_mode;
        if (libpq_mode == "disable") return "disabled";
        return libpq_mode == "require" ? "required" : "preferred";
    }

    std::string postgres_source(const Object& object, const PostgresUpstream& upstream) const {
        check_reachable(job_, *this, upstream);
        std::set<std::string> schemas;
        for (const Object* part : job_.parts_of(object)) {
            if (const auto table = upstream_table(*part)) schemas.insert(table->schema);
        }
        if (schemas.size() > 1)
            job_.caution("tables of several schemas", "Its manual gives a source one schema.");
        return fmt::format("CREATE SOURCE {} {};\n", relation(object),
                           with({{"connector", "postgres-cdc"},
                                 {"hostname", upstream.host},
                                 {"port", upstream.port},
                                 {"username", upstream.user},
                                 {"password", placeholder(object, "password")},
                                 {"ssl.mode", ssl_mode(upstream.ssl_mode)},
                                 {"database.name", upstream.database},
                                 {"schema.name", schemas.size() == 1 ? *schemas.begin() : ""},
                                 {"publication.name", upstream.publication},
                                 {"publication.create.enable", "false"}}));
    }

    std::string input(const Object& object) const {
        if (const auto upstream = postgres_upstream(object); upstream && !is_input(object))
            return postgres_source(object, *upstream);
        if (!is_input(object)) return {};
        if (const auto followed = upstream_table(object); followed && object.owner) {
            column_definitions(job_, *this, object);
            job_.caution("its upstream table", "RisingWave follows only one that has a primary key.");
            return fmt::format("CREATE TABLE {} (*) FROM {} TABLE {};\n", relation(object),
                               relation(job_.catalog().get(*object.owner)),
                               text(followed->schema + "." + followed->name));
        }
        // Its other formats need a primary key, which no definition here states.
        const std::optional<KafkaTopic> kafka = plain_kafka_source(object);
        if (!kafka || !kafka->is(KafkaTopic::Encoding::JsonFields, KafkaTopic::Envelope::None)) {
            caution_about_stand_in(job_, *this, object);
            return table(object) + ";\n";
        }
        caution_about_json_fields(job_);
        return fmt::format("{} {};\n", table(object),
                           kafka_clauses(*kafka, {{"scan.startup.mode", "earliest"}}));
    }

    std::string sink(const Object& object) const {
        const std::optional<KafkaTopic> kafka = plain_kafka_sink(object);
        if (!kafka || kafka->key.empty() || !kafka->registry.empty() ||
            kafka->envelope == KafkaTopic::Envelope::None)
            throw lacks("a sink other than to Kafka, in JSON with a key, as UPSERT or DEBEZIUM");
        caution_about_messages(job_);
        if (kafka->is_exactly_once) job_.caution("exactly_once", "RisingWave writes to Kafka at least once.");
        return fmt::format("CREATE SINK {} AS SELECT * FROM {} {};\n", relation(object),
                           relation(job_.catalog().get(object.dependencies.front())),
                           kafka_clauses(*kafka, {{"primary_key", joined(kafka->key, ",")}}));
    }

    Job& job_;
};

}  // namespace

std::vector<File> write_risingwave(Job& job) {
    const RisingWaveWriter writer(job);
    return {{"risingwave.sql", comment("For RisingWave 2, from Tideline. Its time zone must be UTC. Fill in "
                                       "each value written as '<…>'.") +
                                   schemas_and_objects(job, writer, [&](const Object& object) {
                                       return writer.write(object);
                                   })}};
}

}  // namespace tideline::exporting
