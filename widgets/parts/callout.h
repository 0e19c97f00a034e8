#pragma once

#include "parts/labels.h"
#include "tideline/results.h"

class QToolButton;

namespace tideline::widgets {

/// What a button can do about a problem.
struct Fix {
    QString label;
    std::string statement;
    /// The view in error or the failed check whose rows to show. With neither this nor a statement, the fix
    /// is to bring the time cursor back to live.
    api::Id faulty = 0;

    bool operator==(const Fix&) const = default;
};

/// A question or a finding, and its answer in plain sentences.
struct Explanation {
    Ink ink = Ink::Text;  ///< Any other puts it in a tinted box.
    QString title;
    QString body;
    QString data;  ///< Rows or paths, set in the code font.
    std::optional<Fix> fix;

    bool operator==(const Explanation&) const = default;
};

Explanation explain_failure(const api::Failure& failure);

/// The tinted box that a callout stands in.
void paint_wash(QWidget& widget, Ink ink);

class Callout : public QWidget {
    Q_OBJECT

public:
    explicit Callout(QWidget* parent = nullptr);

    void explain(const Explanation& explanation);
    const Explanation& explanation() const { return explanation_; }
    QString title() const { return title_->text(); }
    QString body() const { return body_->text(); }

signals:
    void fix_chosen(const tideline::widgets::Fix& fix);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Explanation explanation_;
    QLabel* title_ = make_paragraph(ui_font(13, QFont::DemiBold), Ink::Text);
    QLabel* body_ = make_paragraph(ui_font(13), Ink::Text);
    QLabel* data_ = make_paragraph(code_font(12), Ink::Text);
    QToolButton* fix_;
};

}  // namespace tideline::widgets
