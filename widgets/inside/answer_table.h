#pragma once

#include "inside/digest.h"
#include "parts/callout.h"
#include "results/result_table.h"
#include "sheets/result_source.h"

namespace tideline::widgets {

/// One part of an answer: runs its query on a connection of its own, and shows the rows with a note on them.
class AnswerTable : public QWidget {
    Q_OBJECT

public:
    /// The question must outlive it.
    AnswerTable(PanelContext& context, const Question& question, const Question::Part& part);
    ~AnswerTable() override { stop(); }

    const Question::Part& part() const { return part_; }
    /// Starts it if need be. With no moment it is live.
    void show_at(const std::optional<Moment>& moment);
    void stop();

    bool is_started() const { return statement_ != nullptr; }
    bool is_working() const { return is_started() && !digest_ && failure() == nullptr; }
    /// Null unless it has failed.
    const api::Failure* failure() const;
    /// Nothing until the rows have come.
    const std::optional<Digest>& digest() const { return digest_; }
    /// Null until the engine has accepted the query.
    ResultTable* table() const { return table_; }
    const ResultSource* source() const { return source_.get(); }
    QString note() const { return note_->text(); }
    /// Statements that give what it shows.
    std::string script() const;

signals:
    void changed();
    void menu_opening(QMenu* menu, const tideline::widgets::Line& line);

private:
    bool lists_updates() const { return part_.reading == Question::Reading::Updates && moment_; }
    std::string sql() const;
    void start();
    void make_table(const api::Started& result);
    void travel();
    void refresh();
    void take_digest(const Digest& digest, bool is_new);
    void ask_why_empty();

    PanelContext& context_;
    const Question& question_;
    const Question::Part& part_;
    std::optional<Moment> moment_;
    std::unique_ptr<Statement> statement_;
    std::unique_ptr<ResultSource> source_;
    SheetPtr digested_;
    std::optional<Digest> digest_;
    Background digesting_;
    Lookup asking_why_;

    ResultTable* table_ = nullptr;
    QWidget* body_ = new QWidget;
    QLabel* note_ = make_paragraph(ui_font(12), Ink::Muted);
    Callout* trouble_ = new Callout;
};

}  // namespace tideline::widgets
