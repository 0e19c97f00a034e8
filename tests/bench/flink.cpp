#include "bench/flink.h"

#include <QDir>
#include <QFileInfo>
#include <QStandardPaths>

#include <fstream>

#include "bench/peers.h"
#include "bench/results.h"
#include "support/cells.h"

namespace tideline::bench {
namespace {

/// Where the tests install them.
QDir flink_jars() {
    return QFileInfo(QFile::symLinkTarget("/proc/self/exe")).dir().filePath("../services/flink/pyflink/lib");
}

void write_events(const Schema& columns, const Blocks& events, const QString& path) {
    std::ofstream file(path.toStdString());
    for (const BlockPtr& block : events) {
        for (std::size_t row = 0; row < block->size(); ++row)
            file << fmt::format("{}\n", fmt::join(testing::cells_of(columns, *block, row, ""), "\t"));
    }
    check(file.flush().good(), "Flink's events are written");
}

}  // namespace

bool Flink::is_installed() {
    return flink_jars().exists() && !QStandardPaths::findExecutable("javac").isEmpty();
}

Flink::Flink(const Schema& columns, const Blocks& events, const std::string& watermark,
             const std::string& views) {
    const QString classes = ".:" + flink_jars().absoluteFilePath("*");
    const QStringList sources{"RunFlinkScript.java", "TimeOnFlink.java"};
    for (const QString& source : sources) QFile::copy(":/" + source, folder_.filePath(source));
    write_events(columns, events, folder_.filePath("events.tsv"));
    java_.setWorkingDirectory(folder_.path());
    java_.start("javac", QStringList{"-Xlint:all,-path,-classfile", "-Werror", "-proc:none", "-cp", classes} +
                             sources);
    if (!java_.waitForFinished(-1) || java_.exitCode() != 0)
        throw std::runtime_error("javac failed: " + java_.readAllStandardError().toStdString());
    java_.start("java", {"-Xms6g", "-Xmx6g", "-XX:+UseParallelGC", "-Djava.io.tmpdir=.",
                         "--add-opens=java.base/java.util=ALL-UNNAMED", "-cp", classes, "TimeOnFlink",
                         "events.tsv", column_list(columns).c_str(), watermark.c_str(), views.c_str()});
    await_reply();
}

Flink::~Flink() {
    java_.closeWriteChannel();
    java_.waitForFinished();
}

std::optional<std::vector<std::string>> Flink::last_row(const std::string& query, std::size_t events) {
    send(std::to_string(events), query);
    const QString reply = await_reply();
    if (reply == "refused") return {};
    std::vector<std::string> row;
    for (const QString& value : reply.split('\t')) row.push_back(value.toStdString());
    return row;
}

double Flink::rate(const std::string& query) {
    send("rate", query);
    return await_reply().toDouble();
}

void Flink::send(std::string_view command, const std::string& query) {
    java_.write(QByteArray::fromStdString(fmt::format("{} {}", command, query)).replace('\n', '\f') + '\n');
}

QString Flink::await_reply() {
    constexpr QLatin1String kMark("reply ");
    while (java_.canReadLine() || java_.waitForReadyRead(-1)) {
        if (!java_.canReadLine()) continue;
        const QString line = java_.readLine().chopped(1);
        if (line.startsWith(kMark)) return line.sliced(kMark.size());
    }
    throw std::runtime_error("Flink failed: " + java_.readAllStandardError().toStdString());
}

}  // namespace tideline::bench
