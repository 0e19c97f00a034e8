#pragma once

#include <QObject>

#include "parts/callout.h"

namespace tideline::widgets {

/// A question that the user has put, whose findings the inspector shows as they come.
class Inquiry : public QObject {
    Q_OBJECT

public:
    explicit Inquiry(QString title) : title_(std::move(title)) {}

    const QString& title() const { return title_; }
    const std::vector<Explanation>& findings() const { return findings_; }
    bool is_complete() const { return is_complete_; }

signals:
    void changed();

protected:
    void report(std::vector<Explanation> findings, bool is_complete) {
        findings_ = std::move(findings);
        is_complete_ = is_complete;
        emit changed();
    }

private:
    QString title_;
    std::vector<Explanation> findings_;
    bool is_complete_ = false;
};

}  // namespace tideline::widgets
