#pragma once

#include <QLockFile>
#include <QThreadPool>

#include <memory>

namespace tideline::widgets {

struct Draft {
    QString name;
    QString path;  ///< Empty if it has never been saved.
    QString text;
};

/// Unsaved scripts, kept without their secrets in a file that only the user can read, for as long as the
/// window is open. A file whose lock nobody holds was left by a crash.
class Drafts {
public:
    explicit Drafts(QString folder);
    Drafts(const Drafts&) = delete;
    Drafts& operator=(const Drafts&) = delete;
    /// The user has had their say about each script by now, so the file goes.
    ~Drafts();

    /// Replaces what is kept, in the background.
    void keep(std::vector<Draft> drafts);
    /// Takes over those that crashed windows left.
    std::vector<Draft> recover();

private:
    QString folder_;
    QString file_;
    std::unique_ptr<QLockFile> lock_;
    QThreadPool writer_;
};

}  // namespace tideline::widgets
