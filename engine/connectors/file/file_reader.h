// The records of a file, which may be followed through appends, saves, rotations and restarts.
#pragma once

#include "connectors/framing/splitter.h"
#include "connectors/records/record_reader.h"

namespace tideline::connectors {

/// What a tailed file is taken to be once it no longer starts with the records that were read.
enum class OnRewrite : std::uint8_t {
    Detect,   ///< Either of the next two, by the signs that there are.
    Restart,  ///< The next file of a log, whose rows are added.
    Replace,  ///< A new version, whose rows take the place of the old.
    Fail,
};
inline constexpr std::array<std::string_view, 4> kOnRewriteNames{"detect", "restart", "replace", "fail"};

struct FileSettings {
    std::string path;
    Framing framing;
    bool tail = false;
    bool is_nonvolatile = false;
    OnRewrite on_rewrite = OnRewrite::Detect;
};

std::unique_ptr<RecordReader> make_file_reader(FileSettings settings);

}  // namespace tideline::connectors
