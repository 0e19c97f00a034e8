#pragma once

#include "inspector/inquiry.h"
#include "sheets/result_source.h"

namespace tideline::widgets {

/// How two sheets' rows differ, whatever their order or filter, as a finding.
Explanation compare_sheets(const Sheet& shown, const Sheet& fresh, std::size_t columns, const QString& time);

/// Works a result's query out afresh for the time that it shows, and compares the two.
class Verification : public Inquiry {
    Q_OBJECT

public:
    Verification(PanelContext& context, const std::string& statement, const ResultSource& source);

private:
    Replay replay_;
    Background comparing_;
};

}  // namespace tideline::widgets
