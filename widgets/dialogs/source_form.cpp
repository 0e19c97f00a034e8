#include "dialogs/source_form.h"

#include <QCoreApplication>
#include <QFileInfo>

#include "bridge/sql_text.h"
#include "dialogs/clauses.h"
#include "editor/script_files.h"

namespace tideline::widgets {
namespace {

constexpr const char* kDetected = "detected";
/// The statement then has no FORMAT, so the engine alone says what a name means.
constexpr const char* kFromName = "from the name";

/// The connectors' and formats' names are SQL's, and so not translated.
class SourceForm {
    Q_DECLARE_TR_FUNCTIONS(SourceForm)

public:
    static std::vector<FormField> fields() {
        std::vector<FormField> all{
            choice_field("connector", tr("From"),
                         {"File", "Kafka", "S3", "Kinesis", "PubNub", "SQLite", "Load generator", "Manual"}),
            text_field("name", tr("Name")).required()};
        for (const auto group : {local_fields, service_fields, generator_fields, format_fields, time_fields})
            std::ranges::move(group(), std::back_inserter(all));
        all.push_back(text_field("timeline", tr("Timeline"), tr("the usual one")));
        all.push_back(choice_field("volatility", tr("Volatility"), {"unknown", "nonvolatile", "volatile"})
                          .when("connector", {"File", "Kafka", "S3", "SQLite"}));
        return all;
    }

    static QString definition(FormValues values, const QString& include = {}) {
        if (values["volatility"] == "unknown") values.remove("volatility");
        for (const char* key : {"decimal_mark", "date_order"}) {
            if (values[key] == kDetected) values.remove(key);
        }
        if (!values["on_error"].isEmpty()) values["on_error"] = "skip";
        if (!values["escape"].isEmpty()) values["escape"] = "\\";
        values["encoding"] = values["encoding"] == encodings().front()
                                 ? QString()
                                 : values["encoding"].section('(', 0, 0).trimmed();
        if (!values["replay_speed"].isEmpty()) values["replay_by"] = values["time_column"];
        QStringList elements{column_list(values["columns"]), watermark(values)};
        elements.removeAll(QString());
        const QString columns = elements.join(", ");
        return "CREATE OR REPLACE SOURCE " + as_identifier(values["name"]) +
               (columns.isEmpty() ? "" : " (" + columns + ')') + "\nFROM " + connector(values) +
               with_options(values, {"tail",
                                     "rows_per_second",
                                     "replay_speed",
                                     "replay_by",
                                     "retention",
                                     "start_offset",
                                     "sasl_username",
                                     "sasl_password",
                                     "ssl_ca_location",
                                     "region",
                                     "endpoint",
                                     "access_key_id",
                                     "secret_access_key",
                                     "auth_key",
                                     "encoding",
                                     "skip_lines",
                                     "comment",
                                     "json_member",
                                     "escape",
                                     "decimal_mark",
                                     "date_order",
                                     "on_error",
                                     "epoch_ms_timeline",
                                     "timeline",
                                     "volatility"}) +
               format(values) + include + envelope(values) + timestamp_by(values);
    }

    static QString script(const FormValues& values) {
        const QHash<QString, QString> main_relations{
            {"AUCTION", "bids"}, {"BANK", "accounts"}, {"TPCH", "orders"}};
        const QString relation = as_identifier(main_relations.value(values["generator"], values["name"]));
        QString next = values["connector"] == "SQLite" ? "SHOW SOURCES;\n" : "SUBSCRIBE " + relation + ";\n";
        if (!values["recent"].isEmpty() && !values["time_column"].isEmpty())
            next = tr("-- Drag along the lane below to move through its dates.\n") +
                   "SUBSCRIBE (\n  SELECT * FROM " + relation + "\n  WHERE mz_now() < " +
                   as_identifier(values["time_column"]) + " + " + length_of_time(values["recent"]) + "\n);\n";
        if (values["connector"] == "Manual")
            next += "\nCALL tideline.advance(" + as_literal(relation) + ", 1);\n";
        return definition(values) + ";\n\n" + next;
    }

    static PreviewPlan preview(const FormValues& values) {
        const bool is_cheap_generator =
            values["connector"] == "Load generator" && values["generator"] != "TPCH";
        const bool is_local_file =
            QFileInfo(values["path"]).isFile() && !values["format"].contains("registry");
        return {.definition = definition(values).toStdString(),
                .is_automatic = is_cheap_generator || is_local_file,
                .survey = is_local_file && values["envelope"] == "NONE" ? survey(values).toStdString() : ""};
    }

private:
    using enum FormField::Kind;

    /// All of the file at once, decoded as the form says, with each record's number.
    static QString survey(FormValues values) {
        for (const FormField& field : time_fields()) values.remove(field.key);
        for (const char* key : {"tail", "rows_per_second", "replay_speed", "timeline", "volatility"})
            values.remove(key);
        values["name"] = kSurveyedSource;
        return definition(values, QString("\nINCLUDE OFFSET AS ") + kSurveyedOrder);
    }

    /// The default, and then the usual others, each with its name before the parenthesis.
    static QStringList encodings() {
        return {tr("UTF-8, or as the file is marked"),
                tr("windows-1252 (Western European)"),
                tr("windows-1250 (Central European)"),
                tr("windows-1251 (Cyrillic)"),
                tr("koi8-r (Cyrillic)"),
                tr("windows-1253 (Greek)"),
                tr("windows-1254 (Turkish)"),
                tr("windows-1255 (Hebrew)"),
                tr("windows-1256 (Arabic)"),
                tr("windows-1257 (Baltic)"),
                tr("windows-1258 (Vietnamese)"),
                tr("windows-874 (Thai)"),
                tr("shift_jis (Japanese)"),
                tr("euc-jp (Japanese)"),
                tr("gb18030 (Simplified Chinese)"),
                tr("big5 (Traditional Chinese)"),
                tr("cp949 (Korean)"),
                tr("macintosh (Western European)"),
                tr("cp850 (DOS)"),
                tr("utf-16le (without a mark)"),
                tr("utf-16be (without a mark)")};
    }

    static std::vector<FormField> local_fields() {
        return {
            text_field("path", tr("File"), {}, FileToOpen).required().when("connector", {"File", "SQLite"}),
            flag_field("tail", tr("Follow lines that are appended")).when("connector", {"File"}),
            text_field("rows_per_second", tr("Rows a second"), tr("all at once")).when("connector", {"File"}),
            text_field("replay_speed", tr("Replay speed"), tr("times real time, such as 60"))
                .when("connector", {"File"}),
            text_field("tables", tr("Tables"), tr("all")).when("connector", {"SQLite"})};
    }

    static std::vector<FormField> service_fields() {
        const QStringList kafka{"Kafka"};
        const QStringList aws{"S3", "Kinesis"};
        const QString inherited = tr("from the environment");
        return {
            text_field("broker", tr("Brokers"), "host:9092").required().when("connector", kafka),
            text_field("topic", tr("Topic")).required().when("connector", kafka),
            text_field("start_offset", tr("Start offset"), tr("the oldest kept")).when("connector", kafka),
            text_field("sasl_username", tr("SASL user")).when("connector", kafka),
            text_field("sasl_password", tr("SASL password"), {}, Secret).when("connector", kafka),
            text_field("ssl_ca_location", tr("CA certificate"), {}, FileToOpen).when("connector", kafka),
            text_field("bucket", tr("Bucket")).required().when("connector", {"S3"}),
            text_field("glob", tr("Matching"), "logs/**.csv").when("connector", {"S3"}),
            text_field("region", tr("Region"), inherited).when("connector", {"S3"}),
            text_field("arn", tr("Stream ARN"), "arn:aws:kinesis:REGION:ACCOUNT:stream/NAME")
                .required()
                .when("connector", {"Kinesis"}),
            text_field("access_key_id", tr("Access key"), inherited).when("connector", aws),
            text_field("secret_access_key", tr("Secret key"), inherited, Secret).when("connector", aws),
            text_field("subscribe_key", tr("Subscribe key"), {}, Secret)
                .required()
                .when("connector", {"PubNub"}),
            text_field("channel", tr("Channel")).required().when("connector", {"PubNub"}),
            text_field("auth_key", tr("Auth key"), {}, Secret).when("connector", {"PubNub"}),
            text_field("endpoint", tr("Endpoint"), tr("the service's own"))
                .when("connector", {"S3", "Kinesis", "PubNub"})};
    }

    static std::vector<FormField> generator_fields() {
        const QStringList generated{"Load generator"};
        return {choice_field("generator", tr("Generator"), {"AUCTION", "BANK", "COUNTER", "TPCH"})
                    .when("connector", generated),
                text_field("tick", tr("Tick interval"), tr("such as 100ms")).when("connector", generated),
                text_field("seed", tr("Seed"), "0").when("connector", generated),
                text_field("bids", tr("Bids a second"), "12").when("generator", {"AUCTION"}),
                flag_field("split", tr("Split each transfer in two")).when("generator", {"BANK"}),
                text_field("scale", tr("Scale factor"), "0.01").when("generator", {"TPCH"})};
    }

    static std::vector<FormField> format_fields() {
        const QStringList decoded{"File", "Kafka", "S3", "Kinesis", "PubNub"};
        const QStringList tables{kFromName, "CSV with header", "CSV"};
        return {
            choice_field("format", tr("Format"),
                         {kFromName, "CSV with header", "CSV", "JSON", "TEXT", "BYTES", "REGEX", "AVRO",
                          "Avro, schema file"})
                .when("connector", {"File", "S3"}),
            choice_field("format", tr("Format"),
                         {"JSON", "CSV", "TEXT", "BYTES", "REGEX", "Avro, schema file", "Avro, registry"})
                .when("connector", {"Kafka", "Kinesis", "PubNub"}),
            choice_field("encoding", tr("Encoding"), encodings(), OpenChoice)
                .when("connector", {"File", "S3"}),
            text_field("column_count", tr("How many columns")).required().when("format", {"CSV"}),
            text_field("delimiter", tr("Delimiter"), tr("detected"))
                .when("format", {"CSV with header", "CSV"}),
            text_field("skip_lines", tr("Lines of title"), tr("detected")).when("connector", {"File", "S3"}),
            text_field("comment", tr("Comments start with"), tr("such as #"))
                .when("connector", {"File", "S3"}),
            text_field("json_member", tr("JSON member"), tr("detected")).when("connector", {"File", "S3"}),
            flag_field("escape", tr("It has backslash escapes")).when("format", tables),
            choice_field("decimal_mark", tr("Decimal mark"), {kDetected, ".", ","}).when("format", tables),
            choice_field("date_order", tr("Date order"), {kDetected, "dmy", "mdy"}).when("format", tables),
            text_field("regex", tr("Pattern"), "(?P<level>\\w+) (?P<message>.*)")
                .required()
                .when("format", {"REGEX"}),
            text_field("schema", tr("Schema"), {}, FileToOpen)
                .required()
                .when("format", {"Avro, schema file"}),
            text_field("registry", tr("Registry"), "http://host:8081")
                .required()
                .when("format", {"Avro, registry"}),
            text_field("columns", tr("Columns"), tr("such as: id int, name text"))
                .when("connector", decoded + QStringList{"Manual"}),
            choice_field("envelope", tr("Envelope"), {"NONE", "UPSERT", "DEBEZIUM", "MATERIALIZE"})
                .when("connector", decoded),
            text_field("key", tr("Key columns"), tr("the message's key"))
                .when("envelope", {"UPSERT", "DEBEZIUM"}),
            flag_field("epoch_ms_timeline", tr("Its times are Unix milliseconds"))
                .when("envelope", {"MATERIALIZE"}),
            flag_field("on_error", tr("Skip records that cannot be decoded")).when("connector", decoded)};
    }

    static std::vector<FormField> time_fields() {
        const QStringList events{"NONE"};
        return {text_field("time_column", tr("Time column"), tr("when each event happened"))
                    .required_if([](const FormValues& values) {
                        return values["virtual_time"] == kFromTimeColumn ||
                               !(values["watermark_delay"] + values["replay_speed"]).isEmpty();
                    })
                    .when("envelope", events),
                text_field("watermark_delay", tr("Watermark delay"), tr("such as 5 seconds"))
                    .when("envelope", events),
                text_field("retention", tr("Forget rows after"), tr("never, or such as 1 hour"))
                    .when("envelope", events),
                choice_field("virtual_time", tr("A row is there from"),
                             {"its arrival", kFromTimeColumn, kFromTheStart})
                    .when("envelope", events),
                text_field("recent", tr("Show the last"), tr("all, or such as 1 day"))
                    .when("virtual_time", {kFromTimeColumn})};
    }

    static QString watermark(const FormValues& values) {
        if (values["watermark_delay"].isEmpty()) return {};
        const QString column = as_identifier(values["time_column"]);
        return "WATERMARK FOR " + column + " AS " + column + " - " +
               length_of_time(values["watermark_delay"]);
    }

    static QString timestamp_by(const FormValues& values) {
        if (values["virtual_time"] == kFromTheStart) return "\nTIMESTAMP BY 0";
        return values["virtual_time"] == kFromTimeColumn
                   ? "\nTIMESTAMP BY " + as_identifier(values["time_column"])
                   : QString();
    }

    static QString connector(const FormValues& values) {
        const QString kind = values["connector"];
        const auto literal = [&](const char* key) { return as_literal(values[key]); };
        if (kind == "File") return "FILE " + literal("path");
        if (kind == "Kafka") return "KAFKA BROKER " + literal("broker") + " TOPIC " + literal("topic");
        if (kind == "S3")
            return "S3 DISCOVER OBJECTS" +
                   (values["glob"].isEmpty() ? QString() : " MATCHING " + literal("glob")) +
                   " USING BUCKET SCAN " + literal("bucket");
        if (kind == "Kinesis") return "KINESIS ARN " + literal("arn");
        if (kind == "PubNub")
            return "PUBNUB SUBSCRIBE KEY " + literal("subscribe_key") + " CHANNEL " + literal("channel");
        if (kind == "SQLite")
            return "SQLITE " + literal("path") +
                   (values["tables"].isEmpty() ? QString()
                                               : " FOR TABLES (" + name_list(values["tables"]) + ')');
        return kind == "Manual" ? "MANUAL" : generator(values);
    }

    static QString generator(const FormValues& values) {
        QStringList options;
        if (!values["tick"].isEmpty()) options << "TICK INTERVAL " + as_literal(values["tick"]);
        for (const auto& [key, option] : {std::pair("seed", "SEED "), std::pair("bids", "BIDS PER SECOND "),
                                          std::pair("scale", "SCALE FACTOR ")}) {
            if (!values[key].isEmpty()) options << option + number_or_literal(values[key]);
        }
        if (!values["split"].isEmpty()) options << "SPLIT TRANSACTIONS";
        return "LOAD GENERATOR " + values["generator"] +
               (options.isEmpty() ? QString() : " (" + options.join(", ") + ')');
    }

    static QString format(const FormValues& values) {
        QString format = values["format"];
        if (format == kFromName) return {};
        if (format == "CSV with header") format = "CSV WITH HEADER";
        if (format == "CSV") format += " WITH " + number_or_literal(values["column_count"]) + " COLUMNS";
        if (format == "REGEX") format += ' ' + as_literal(values["regex"]);
        if (format == "Avro, schema file") format = "AVRO USING SCHEMA FILE " + as_literal(values["schema"]);
        if (format == "Avro, registry")
            format = "AVRO USING CONFLUENT SCHEMA REGISTRY " + as_literal(values["registry"]);
        if (!values["delimiter"].isEmpty())
            format +=
                " DELIMITED BY " + as_literal(values["delimiter"] == "\\t" ? "\t" : values["delimiter"]);
        return format.isEmpty() ? format : "\nFORMAT " + format;
    }

    static QString envelope(const FormValues& values) {
        if (values["envelope"].isEmpty() || values["envelope"] == "NONE") return {};
        return "\nENVELOPE " + values["envelope"] +
               (values["key"].isEmpty() ? QString() : " (KEY (" + name_list(values["key"]) + "))");
    }
};

}  // namespace

Form source_form() {
    return {
        SourceForm::tr("New source"),
        SourceForm::tr(
            "The preview reads the source in a scratch database. Nothing is created until you run the SQL."),
        SourceForm::fields(),
        SourceForm::script,
        SourceForm::preview,
        true};
}

FormValues source_values_for(const QString& path) {
    const QFileInfo file(path);
    FormValues values{{"name", source_name_for(path)}, {"path", file.absoluteFilePath()}};
    if (QStringList{"db", "sqlite", "sqlite3"}.contains(file.suffix().toLower()))
        values["connector"] = "SQLite";
    return values;
}

}  // namespace tideline::widgets
