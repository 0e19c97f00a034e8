#pragma once

#include "inspector/inquiry.h"
#include "sheets/sheet.h"
#include "time/update_probe.h"

namespace tideline::widgets {

/// Why a row changed: the updates at that time in the sources, and in each view on the way to it.
class RowInquiry : public Inquiry {
    Q_OBJECT

public:
    RowInquiry(PanelContext& context, const api::Started& result, const Line& line, SheetPart part);

private:
    Explanation describe_change() const;
    Explanation describe_step(const api::Object& object, const Updates& updates) const;
    bool has_changed(const std::vector<api::Id>& objects) const;
    void gather();

    OverviewPtr overview_;
    api::Started result_;
    Line line_;
    QStringList values_;
    std::set<api::Id> upstream_;
    std::unique_ptr<api::Handle> hold_;
    UpdateProbe probe_;
};

}  // namespace tideline::widgets
