#include "editor/drafts.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QUuid>

#include "bridge/secrets.h"
#include "editor/script_files.h"

namespace tideline::widgets {
namespace {

/// Null if a living program has it.
std::unique_ptr<QLockFile> lock_for(const QString& file) {
    auto lock = std::make_unique<QLockFile>(file + ".lock");
    lock->setStaleLockTime(0);
    return lock->tryLock() ? std::move(lock) : nullptr;
}

bool write_drafts(const QString& file, const std::vector<Draft>& drafts) {
    QJsonArray all;
    for (const auto& [name, path, text] : drafts)
        all << QJsonObject{{"name", name},
                           {"path", path},
                           {"text", QString::fromStdString(without_secrets(text.toStdString()))}};
    return write_private_file(file, QJsonDocument(all).toJson());
}

}  // namespace

Drafts::Drafts(QString folder)
    : folder_(std::move(folder)),
      file_(folder_ + '/' + QUuid::createUuid().toString(QUuid::Id128) + ".json") {
    QDir().mkpath(folder_);
    lock_ = lock_for(file_);
    writer_.setMaxThreadCount(1);
}

Drafts::~Drafts() {
    writer_.clear();
    writer_.waitForDone();
    QFile::remove(file_);
}

void Drafts::keep(std::vector<Draft> drafts) {
    writer_.clear();
    writer_.start([file = file_, drafts = std::move(drafts)] { write_drafts(file, drafts); });
}

std::vector<Draft> Drafts::recover() {
    std::vector<Draft> drafts;
    for (const QFileInfo& left :
         QDir(folder_).entryInfoList({"*.json"}, QDir::Files, QDir::Time | QDir::Reversed)) {
        const auto lock = lock_for(left.filePath());
        QFile file(left.filePath());
        if (!lock || !file.open(QIODevice::ReadOnly)) continue;
        const QJsonDocument document = QJsonDocument::fromJson(file.readAll());
        for (const auto& entry : document.array()) {
            const QJsonObject draft = entry.toObject();
            drafts.push_back({draft["name"].toString(), draft["path"].toString(), draft["text"].toString()});
        }
        // Only once they are safe in this window's own file.
        if (document.isArray() && write_drafts(file_, drafts)) file.remove();
    }
    return drafts;
}

}  // namespace tideline::widgets
