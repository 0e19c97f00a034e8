#pragma once

#include <QImage>
#include <QStringList>

#include "lessons/lesson.h"

namespace tideline::widgets {

/// What one step of a lesson really did.
struct StepRecord {
    struct Table {
        QString caption;
        QStringList columns;
        std::vector<QStringList> rows;
    };

    QString sql;
    std::vector<Table> tables;
    QString message;  ///< An error, or PostgreSQL's answer.
    std::vector<QImage> pictures;
};

/// A lesson with a record of each step, as PDF if the name ends so, and otherwise as one file of HTML. Gives
/// what went wrong, or nothing.
QString save_handout(const lessons::Lesson& lesson, const std::vector<StepRecord>& records,
                     const QString& path);

}  // namespace tideline::widgets
