// Clocks and summaries.
#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace tideline::bench {

template <class Work>
double seconds_for(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// `share` is from 0 to 1.
inline double percentile(std::vector<double> samples, double share) {
    std::ranges::sort(samples);
    return samples.at(
        std::min(samples.size() - 1, static_cast<std::size_t>(share * static_cast<double>(samples.size()))));
}

inline double median(std::vector<double> samples) {
    return percentile(std::move(samples), 0.5);
}

template <class Measure>
double median_of(int runs, Measure measure) {
    std::vector<double> samples(runs);
    std::ranges::generate(samples, measure);
    return median(std::move(samples));
}

}  // namespace tideline::bench
