#include "window/workspace_banner.h"

#include <QHBoxLayout>
#include <QMainWindow>
#include <QPainter>
#include <QPlainTextEdit>
#include <QToolButton>

#include "parts/controls.h"

namespace tideline::widgets {
namespace {

/// A longer list scrolls.
constexpr int kMostLinesShown = 4;

class TintedBox : public QWidget {
protected:
    void paintEvent(QPaintEvent* /*event*/) override { paint_wash(*this, Ink::Caution); }
};

/// Each stays one line, whatever is in it, so that none can pass for two or push another out of sight.
QString as_lines(const std::vector<std::string>& texts) {
    QStringList lines;
    for (const std::string& text : texts) lines << QString::fromStdString(text).simplified();
    return lines.join('\n');
}

}  // namespace

WorkspaceBanner::WorkspaceBanner(const PanelContext& context)
    : reaches_(make_text_view(tr("What it would touch"), code_font(12))) {
    setObjectName("banner");
    setMovable(false);
    request_ = make_request();
    missing_file_ = make_file_offer();
    auto* both = new QWidget;
    auto* layout = new QVBoxLayout(both);
    layout->setContentsMargins(0, 0, 0, 8);
    layout->addWidget(request_);
    layout->addWidget(warning_);
    layout->addWidget(missing_file_);
    both->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    addWidget(both);
    request_->hide();
    missing_file_->hide();
    warning_->hide();
    hide();
    connect(warning_, &Callout::fix_chosen, warning_, &QWidget::hide);
    connect(&context.feed, &OverviewFeed::updated, this,
            [this](const OverviewPtr& overview) { follow(*overview); });
}

QWidget* WorkspaceBanner::make_request() {
    QToolButton* trust = make_chip(tr("Trust and start"));
    connect(trust, &QToolButton::clicked, this,
            [this] { emit statement_requested("CALL tideline.trust()"); });
    auto* heading = new QHBoxLayout;
    heading->addWidget(
        make_label(ui_font(13, QFont::DemiBold), Ink::Caution, tr("This workspace reaches outside itself.")));
    heading->addWidget(make_label(ui_font(13), Ink::Text,
                                  tr("You can read its rows. None of this starts until you trust it.")),
                       1);
    heading->addWidget(trust);
    reaches_->setLineWrapMode(QPlainTextEdit::WidgetWidth);

    auto* box = new TintedBox;
    auto* layout = new QVBoxLayout(box);
    layout->setContentsMargins(12, 4, 12, 10);
    layout->setSpacing(0);
    layout->addLayout(heading);
    layout->addWidget(reaches_);
    return box;
}

QWidget* WorkspaceBanner::make_file_offer() {
    QToolButton* locate = make_chip(tr("Locate…"));
    connect(locate, &QToolButton::clicked, this, &WorkspaceBanner::file_requested);
    auto* box = new TintedBox;
    auto* layout = new QHBoxLayout(box);
    layout->setContentsMargins(12, 4, 12, 0);
    layout->addWidget(missing_text_, 1);
    layout->addWidget(locate);
    return box;
}

void WorkspaceBanner::show_missing_file(const QString& problem) {
    missing_text_->set_text(problem.simplified());
    missing_file_->setHidden(problem.isEmpty());
    show_if_needed();
}

void WorkspaceBanner::follow(const api::Overview& overview) {
    if (held_ != overview.held) {
        held_ = overview.held;
        reaches_->setPlainText(as_lines(held_));
        const int lines = std::clamp(static_cast<int>(held_.size()), 2, kMostLinesShown);
        reaches_->setFixedHeight(lines * reaches_->fontMetrics().lineSpacing() + 14);
        request_->setHidden(held_.empty());
    }
    if (warnings_ != overview.warnings) {
        warnings_ = overview.warnings;
        warning_->explain({Ink::Caution, tr("Warning"), as_lines(warnings_), {}, Fix{tr("Dismiss")}});
        warning_->setHidden(warnings_.empty());
    }
    // A toolbar does not ask how tall wrapped text is at its own width.
    if (!warning_->isHidden())
        warning_->setFixedHeight(warning_->heightForWidth(parentWidget()->width() - 16));
    show_if_needed();
}

void WorkspaceBanner::show_if_needed() {
    setHidden(request_->isHidden() && warning_->isHidden() && missing_file_->isHidden());
    auto* window = qobject_cast<QMainWindow*>(parentWidget());
    if (!isHidden() && !window->toolBarBreak(this)) window->insertToolBarBreak(this);
}

}  // namespace tideline::widgets
