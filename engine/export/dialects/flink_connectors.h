// The options of Flink's tables.
#pragma once

#include "export/dialects/connectors.h"

namespace tideline::exporting {

using FlinkSettings = std::vector<std::pair<std::string, std::string>>;

/// Flink takes a path for a URI, and passes over a file whose name starts with a point or an underscore.
std::string flink_file_name(const Object& object);
FlinkSettings flink_file_settings(const std::string& path, const std::string& format);
FlinkSettings flink_result_settings(const Object& view, bool is_bounded);
FlinkSettings flink_source_settings(Job& job, const KafkaTopic& kafka);
FlinkSettings flink_sink_settings(const KafkaTopic& kafka);

}  // namespace tideline::exporting
