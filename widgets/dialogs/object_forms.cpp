#include "dialogs/object_forms.h"

#include <QCoreApplication>

#include "bridge/sql_text.h"
#include "dialogs/clauses.h"
#include "tideline/upstream.h"

namespace tideline::widgets {
namespace {

struct ObjectForms {
    Q_DECLARE_TR_FUNCTIONS(ObjectForms)
};

/// Its choices are written as SQL already.
FormField object_field(const api::Overview& overview, const QString& label) {
    QStringList names;
    for (const api::Object& object : overview.objects) {
        if (!object.columns.empty()) names << QString::fromStdString(sql_name(object));
    }
    return choice_field("object", label, names).required();
}

PreviewPlan preview_object(const FormValues& values) {
    return {.query = "SELECT * FROM " + values["object"].toStdString() + " LIMIT 50"};
}

QString index_script(const FormValues& values) {
    const QString key = name_list(values["key"]);
    QString sql = key.isEmpty() ? "CREATE OR REPLACE DEFAULT INDEX" : "CREATE OR REPLACE INDEX";
    if (!values["name"].isEmpty()) sql += ' ' + as_identifier(values["name"]);
    sql += " IN CLUSTER " + as_identifier(values["cluster"]) + "\nON " + values["object"];
    if (!key.isEmpty()) sql += " (" + key + ')';
    if (!values["history"].isEmpty())
        sql += "\nWITH (RETAIN HISTORY FOR " + as_literal(values["history"]) + ')';
    return sql + ";\n";
}

/// A connection that a source has needs no password, since the sink shares that source's.
QString postgres_options(const FormValues& values, const std::vector<api::Upstream>& known) {
    QStringList options;
    const auto upstream =
        std::ranges::find(known, values["conninfo"].toStdString(), &api::Upstream::connection);
    if (upstream != known.end())
        std::ranges::transform(upstream->secrets, std::back_inserter(options), &QString::fromStdString);
    if (!values["use_existing_table"].isEmpty()) options << "use_existing_table = true";
    return options.isEmpty() ? QString() : "\nWITH (" + options.join(", ") + ')';
}

QString sink_script(const std::vector<api::Upstream>& known, const FormValues& values) {
    const auto literal = [&](const char* key) { return as_literal(values[key]); };
    QString sql =
        "CREATE OR REPLACE SINK " + as_identifier(values["name"]) + " FROM " + values["object"] + "\nINTO ";
    if (values["into"] == "PostgreSQL")
        return sql + "POSTGRES CONNECTION " + literal("conninfo") + " TABLE " + literal("table") +
               postgres_options(values, known) + ";\n";
    sql += values["into"] == "File" ? "FILE " + literal("path")
                                    : "KAFKA BROKER " + literal("broker") + " TOPIC " + literal("topic");
    if (!values["key"].isEmpty()) sql += " KEY (" + name_list(values["key"]) + ')';
    sql += with_options(values, {"exactly_once"}) + "\nFORMAT " + values["format"];
    return sql + (values["envelope"] == "NONE" ? QString() : " ENVELOPE " + values["envelope"]) + ";\n";
}

}  // namespace

Form timeline_form() {
    return {
        ObjectForms::tr("New timeline"),
        ObjectForms::tr("Sources that name the same timeline count time alike, and so can be read together."),
        {text_field("name", ObjectForms::tr("Name")).required()},
        [](const FormValues& values) {
            return "CREATE TIMELINE IF NOT EXISTS " + as_identifier(values["name"]) + ";\n";
        }};
}

Form cluster_form() {
    return {ObjectForms::tr("New cluster"),
            ObjectForms::tr("Slow work on one cluster does not hold up another."),
            {text_field("name", ObjectForms::tr("Name")).required(),
             choice_field("size", ObjectForms::tr("Size"), {"small", "medium", "large"}),
             choice_field("replicas", ObjectForms::tr("Replicas"), {"1", "2", "3", "0"})},
            [](const FormValues& values) {
                return QString("CREATE CLUSTER IF NOT EXISTS %1 (SIZE = %2, REPLICATION FACTOR = %3);\n")
                    .arg(as_identifier(values["name"]), as_literal(values["size"]), values["replicas"]);
            }};
}

Form index_form(const api::Overview& overview) {
    const auto tr = [](const char* text) { return ObjectForms::tr(text); };
    QStringList clusters;
    for (const api::Cluster& cluster : overview.clusters) clusters << QString::fromStdString(cluster.name);
    return {tr("New index"),
            tr("An index keeps an object up to date in a cluster's memory, arranged by a key."),
            {object_field(overview, tr("On")),
             text_field("key", tr("Key columns"), tr("its primary key, or all")),
             text_field("name", tr("Name"), tr("chosen for you")),
             choice_field("cluster", tr("Cluster"), clusters).required(),
             text_field("history", tr("Retain history for"), tr("such as 1 hour"))},
            index_script,
            preview_object};
}

Form sink_form(const api::Overview& overview) {
    const auto tr = [](const char* text) { return ObjectForms::tr(text); };
    const QStringList streams{"File", "Kafka"};
    const std::vector<api::Upstream> known = api::upstreams_in(overview);
    QStringList connections;
    for (const api::Upstream& upstream : known) connections << QString::fromStdString(upstream.connection);
    connections.removeDuplicates();
    FormField connection =
        connections.isEmpty()
            ? text_field("conninfo", tr("Connection"), "host=localhost dbname=postgres")
            : choice_field("conninfo", tr("Connection"), connections, FormField::Kind::OpenChoice);
    return {
        tr("New sink"),
        tr("A sink writes an object's rows, and then each change, to somewhere outside."),
        {object_field(overview, tr("From")), text_field("name", tr("Name")).required(),
         choice_field("into", tr("Into"), {"File", "Kafka", "PostgreSQL"}),
         text_field("path", tr("File"), {}, FormField::Kind::FileToSave).required().when("into", {"File"}),
         text_field("broker", tr("Brokers"), "host:9092").required().when("into", {"Kafka"}),
         text_field("topic", tr("Topic")).required().when("into", {"Kafka"}),
         std::move(connection).required().when("into", {"PostgreSQL"}),
         text_field("table", tr("Table")).required().when("into", {"PostgreSQL"}),
         flag_field("use_existing_table", tr("Take over the table if it exists"))
             .when("into", {"PostgreSQL"}),
         choice_field("format", tr("Format"), {"JSON", "CSV", "AVRO"}).when("into", streams),
         choice_field("envelope", tr("Envelope"), {"NONE", "UPSERT", "DEBEZIUM", "MATERIALIZE"})
             .when("into", streams),
         text_field("key", tr("Key columns")).when("into", streams),
         flag_field("exactly_once", tr("Exactly once")).when("into", streams)},
        std::bind_front(sink_script, known),
        preview_object};
}

}  // namespace tideline::widgets
