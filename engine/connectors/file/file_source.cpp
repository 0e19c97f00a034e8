// FROM FILE.
#include <filesystem>
#include <utility>

#include "connectors/connectors.h"
#include "connectors/file/file_reader.h"
#include "connectors/file/glob_reader.h"
#include "connectors/framing/input_file.h"
#include "connectors/records/record_definition.h"
#include "core/spelling.h"

namespace tideline::connectors {
namespace {

/// A file that is read to settle a definition, and says how far that has got.
class SniffedFile final : public InputFile {
public:
    SniffedFile(const FileSettings& settings, const Preparation& preparation)
        : InputFile(settings.path, settings.tail),
          name_(std::filesystem::path(settings.path).filename()),
          preparation_(preparation) {}

    std::string_view read() override {
        if (std::exchange(reported_, percent_read()) != percent_read())
            preparation_.report_progress(fmt::format("examining {}: {}%", name_, reported_));
        return InputFile::read();
    }

private:
    std::string name_;
    const Preparation& preparation_;
    int reported_ = 0;
};

/// The file that stands for all that match, which is the first that is not empty. Empty if there is none.
std::string sample_of(const std::string& pattern, bool is_needed) {
    for (const std::string& path : files_matching(pattern)) {
        if (!InputFile(path, true).is_empty()) return path;
    }
    if (!is_needed) return {};
    throw Error(sqlstate::kUndefinedFile, "no file with any contents matches \"{}\"", pattern)
        .with_hint("To wait for the first, declare the columns, and add WITH (tail = true).");
}

}  // namespace

PreparedSource prepare_connector(const sql::ast::FileConnector& file, const sql::ast::CreateSource& statement,
                                 const Preparation& preparation) {
    using enum sql::ast::Inclusion::Kind;
    RecordDefinition definition(
        statement, preparation,
        {"a file source",
         {"tail", "on_rewrite", "rows_per_second", "replay_speed", "replay_by", "glob", "volatility"},
         {LineNumber, Offset},
         true});
    const ConnectorOptions& options = definition.options;
    judge_volatility(options, "file", "edited or removed", definition.prepared);
    FileSettings settings{
        .path = preparation.locate(file.path),
        .tail = options.flag("tail") == true,
        .is_nonvolatile = definition.prepared.volatility == catalog::Volatility::Nonvolatile,
        // Timed messages may be repeated, so reading them again does no harm.
        .on_rewrite = definition.carries_times() ? OnRewrite::Restart : OnRewrite::Detect};
    if (const auto policy = options.choice("on_rewrite", kOnRewriteNames))
        settings.on_rewrite = static_cast<OnRewrite>(*policy);

    // A file's own name may have the characters of a pattern in it, so which is meant is settled once.
    if (!preparation.is_saved && is_pattern(file.path) && !std::filesystem::exists(settings.path))
        definition.options.settle("glob", "true");
    const bool is_glob = options.flag("glob") == true;
    if (is_glob && options.find("on_rewrite") != nullptr)
        throw options.invalid("on_rewrite", "left out for a pattern");
    const std::string pattern =
        file.path.starts_with('/')
            ? file.path
            : escape_pattern(std::filesystem::path(preparation.locate("file")).parent_path().string()) + "/" +
                  file.path;
    if (is_glob && !preparation.is_saved)
        settings.path = sample_of(pattern, definition.lacks_columns() || !settings.tail);

    sql::ast::Compression compression = file.compression;
    if (compression == sql::ast::Compression::Unstated && !preparation.is_saved && !is_glob) {
        if (const Codec codec = codec_of(InputFile(settings.path, true).read()); codec != Codec::None) {
            compression = codec == Codec::Gzip ? sql::ast::Compression::Gzip : sql::ast::Compression::Zstd;
            definition.prepared.notices.push_back(fmt::format("the file is read as {}; COMPRESSION decides",
                                                              codec == Codec::Gzip ? "gzip" : "zstd"));
        }
    }
    definition.prepared.is_local = definition.prepared.is_replayable = true;
    definition.set_compression(compression);
    if (!is_glob || !settings.path.empty())
        definition.sniff([&] { return std::make_unique<SniffedFile>(settings, preparation); }, settings.tail);
    settings.framing = definition.framing();
    return definition.finish(
        fmt::format("FILE {}{}", quote_literal(file.path), compression_clause(compression)),
        is_glob ? make_glob_reader(pattern, settings) : make_file_reader(settings));
}

}  // namespace tideline::connectors
