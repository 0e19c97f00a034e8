#include "script.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <set>
#include <system_error>

#include "output/terminal_text.h"
#include "tideline/dump.h"

namespace tideline::cli {

namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
/// A generated script can be one enormous line, so only this many bytes either side are quoted.
constexpr std::size_t kExcerptReach = 100;

std::system_error unreadable(const std::string& name) {
    return {errno, std::generic_category(), "cannot read " + name};
}

Script read_to_end(std::FILE* file, const std::string& name) {
    std::string text;
    std::array<char, 65536> buffer{};
    while (const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), file))
        text.append(buffer.data(), count);
    if (std::ferror(file)) throw unreadable(name);
    if (const std::string advice = api::advice_on_archive(text); !advice.empty())
        throw std::runtime_error(fmt::format("cannot run {}: {}", name, advice));
    if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
    return {name, std::move(text)};
}

bool starts_character(char byte) {
    return (byte & 0xC0) != 0x80;
}

std::size_t character_start(std::string_view text, std::size_t offset) {
    while (offset > 0 && !starts_character(text[offset])) --offset;
    return offset;
}

std::string excerpt(std::string text) {
    std::ranges::replace(text, '\t', ' ');
    return printable(text);
}

std::string excerpt_head(std::string_view text) {
    if (text.size() <= kExcerptReach) return excerpt(std::string(text));
    return excerpt(std::string(text.substr(0, character_start(text, kExcerptReach))) + "…");
}

std::string excerpt_tail(std::string_view text) {
    if (text.size() <= kExcerptReach) return excerpt(std::string(text));
    return excerpt("…" + std::string(text.substr(character_start(text, text.size() - kExcerptReach))));
}

}  // namespace

Script read_script(const std::string& path) {
    if (path == "-") return read_to_end(stdin, "<stdin>");
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
    if (!file) throw unreadable(path);
    return read_to_end(file.get(), path);
}

std::vector<Script> read_scripts(const std::vector<std::string>& paths) {
    namespace fs = std::filesystem;
    std::vector<Script> scripts;
    for (const std::string& path : paths) {
        if (std::error_code unreadable; path == "-" || !fs::is_directory(path, unreadable)) {
            scripts.push_back(read_script(path));
            continue;
        }
        std::set<fs::path> files;
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
            // An editor's lock files and a Mac's resource forks start with a dot.
            const bool is_script = strcasecmp(entry.path().extension().c_str(), ".sql") == 0 &&
                                   !entry.path().filename().string().starts_with('.');
            if (is_script && !entry.is_directory()) files.insert(entry.path());
        }
        if (files.empty()) throw std::runtime_error(fmt::format("cannot run {}: it has no .sql file", path));
        for (const fs::path& file : files) scripts.push_back(read_script(file.string()));
    }
    return scripts;
}

std::string describe_failure(const Script& script, api::TextSpan statement, const api::Failure& failure) {
    const std::string hidden = api::hide_secrets(script.text);
    const std::string_view text = hidden;
    const std::size_t place = statement.offset + std::min(failure.position.value_or(0), statement.length);
    const std::string_view earlier = text.substr(0, place);
    const std::string_view before = earlier.substr(earlier.rfind('\n') + 1);
    const std::string_view after = text.substr(place, text.find_first_of("\r\n", place) - place);
    const std::string line = std::to_string(std::ranges::count(earlier, '\n') + 1);
    const auto column = std::ranges::count_if(before, starts_character) + 1;

    const std::string lead = excerpt_tail(before);
    std::string report = script.name.empty() ? "" : fmt::format("{}:{}:{}: ", script.name, line, column);
    report += fmt::format("error: {} [{}]\n", failure.message, failure.sqlstate);
    report += fmt::format(" {} | {}{}\n", line, lead, excerpt_head(after));
    report += fmt::format(" {:{}} | {}^\n", "", line.size(), std::string(display_width(lead), ' '));
    if (!failure.detail.empty()) report += fmt::format("detail: {}\n", failure.detail);
    if (!failure.hint.empty()) report += fmt::format("hint: {}\n", failure.hint);
    return printable_lines(report);
}

}  // namespace tideline::cli
