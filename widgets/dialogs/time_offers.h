#pragma once

#include "bridge/background.h"
#include "dialogs/form.h"
#include "dialogs/time_survey.h"
#include "parts/callout.h"
#include "time/panel_context.h"

namespace tideline::widgets {

/// Says what event times a file has, and offers to fill in the source form's fields for them. The file is
/// read in a scratch database, once for each way of decoding it.
class TimeOffers : public QWidget {
    Q_OBJECT

public:
    explicit TimeOffers(PanelContext& context);

    /// Drops what was found, unless `survey` is what it was found by. An empty one finds nothing.
    void follow(const FormValues& values, const std::string& survey);
    /// Reads the file, unless that has been done.
    void start();

    bool has_finished() const { return columns_.has_value(); }
    const Explanation& finding() const { return finding_->explanation(); }

signals:
    void chosen(const tideline::widgets::FormValues& values);
    void changed();

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Offer {
        QString label;
        QString tooltip;
        FormValues values;
    };

    void finish(std::vector<TimeColumn> columns);
    void refresh();
    std::vector<Offer> offers_for(const TimeColumn* column, const QString& timeline) const;
    void show_offers(std::vector<Offer> offers);

    PanelContext& context_;
    FormValues values_;
    std::string survey_;
    std::shared_ptr<api::Engine> scratch_;
    Lookup reading_;
    Background measuring_;
    std::optional<std::vector<TimeColumn>> columns_;
    std::vector<Offer> offers_;

    Callout* finding_ = new Callout;
    std::array<QToolButton*, 3> buttons_{};
};

}  // namespace tideline::widgets
