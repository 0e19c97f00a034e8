// Flink's types, functions and windows.
#pragma once

#include "export/dialects/calcite.h"

namespace tideline::exporting {

class FlinkGrammar : public CalciteGrammar {
public:
    FlinkGrammar();

    std::string type(const Type& type) const override;
    bool has_transient_rows() const override { return true; }
    std::string constant(const Type& type, const std::string& value) const override;
    OwnWindows windows(const TimeWindows& terms) const override;

    /// The column that is added to a relation for its watermark, which Flink keeps in milliseconds.
    std::string time_attribute(const Object& relation) const;
};

}  // namespace tideline::exporting
