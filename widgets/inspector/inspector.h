#pragma once

#include <QScrollArea>

#include "inspector/fact_list.h"
#include "inspector/inquiry.h"
#include "parts/badge.h"
#include "time/panel_context.h"

class QVBoxLayout;

namespace tideline::widgets {

/// What there is to know about the selected object, kept up to date; or the findings of an inquiry.
class Inspector : public QWidget {
    Q_OBJECT

public:
    explicit Inspector(PanelContext& context);

    void select(api::Id object);
    /// It stands until it is closed, which cancels it, or something is selected.
    void show_inquiry(std::unique_ptr<Inquiry> inquiry);
    /// While a query of this session waits, the reason comes first.
    void set_waiting_session(api::Id session);

    QString title() const { return title_->text(); }
    const FactList::Facts& facts() const { return facts_->facts(); }
    const Inquiry* inquiry() const { return inquiry_.get(); }

signals:
    void fix_chosen(const tideline::widgets::Fix& fix);
    void refreshed();

private:
    Callout* make_callout() const;
    void refresh();
    void show_explanations(const std::vector<Explanation>& explanations);
    FactList::Facts facts_of(const api::Object& object) const;

    PanelContext& context_;
    std::optional<api::Id> selected_;
    std::unique_ptr<Inquiry> inquiry_;
    api::Id waiting_session_ = 0;

    QLabel* title_ = make_label(ui_font(14, QFont::DemiBold), Ink::Text);
    Badge* badge_ = new Badge;
    QToolButton* close_;
    QScrollArea* scroller_ = new QScrollArea;
    Callout* wait_ = make_callout();
    QLabel* hint_ =
        make_paragraph(ui_font(13), Ink::Muted, tr("Select an object in the catalog, or a lane."));
    FactList* facts_ = new FactList;
    QVBoxLayout *findings_, *explanations_;
    QLabel* columns_title_ = make_label(ui_font(13, QFont::DemiBold), Ink::Text, tr("Columns"));
    FactList* columns_ = new FactList;
};

}  // namespace tideline::widgets
