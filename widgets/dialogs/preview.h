#pragma once

#include "bridge/lookup.h"
#include "dialogs/form.h"
#include "parts/card.h"
#include "results/result_page.h"

namespace tideline::widgets {

/// In memory. A relative path leads where it does in the workspace itself.
std::shared_ptr<api::Engine> start_scratch_engine(const api::Overview& workspace);

/// The rows that a form is about. A source is really created, but in a scratch database, so the preview shows
/// just what the engine detects, reads and complains of.
class Preview : public QWidget {
    Q_OBJECT

public:
    explicit Preview(PanelContext& context);
    ~Preview() override;

    void start(const PreviewPlan& plan);
    /// Cancels it, and says why there is nothing to see.
    void clear(const QString& reason);

    /// Null until there are rows to wait for.
    ResultPage* page() const { return page_.get(); }
    const Explanation& remark() const { return remark_->explanation(); }

signals:
    void changed();

private:
    void show_source();
    void show_rows(PanelContext& context, const std::string& statement);
    void remark_on(const Explanation& remark);

    PanelContext& context_;
    std::shared_ptr<api::Engine> scratch_engine_;
    std::unique_ptr<PanelContext> scratch_;
    Lookup creating_;
    std::optional<QStringList> notices_;  ///< Once the source is made.
    StatementPtr statement_;
    std::unique_ptr<ResultPage> page_;

    Callout* remark_ = new Callout;
    QLabel* placeholder_ = make_paragraph(ui_font(13), Ink::Muted);
    Card* card_;
};

}  // namespace tideline::widgets
