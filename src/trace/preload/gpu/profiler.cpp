#include "preload/gpu/profiler.hpp"

#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

#include "preload/gpu/metrics.hpp"

/// Calls CUPTI with a struct of parameters, and returns from the caller if that fails.
#define GPUGAP_TRY(name, parameters)                                                        \
  if (const CUptiResult result = GPUGAP_CUDA(name, &(parameters)); result != CUPTI_SUCCESS) \
  return explain(#name, result)
#define GPUGAP_PARAMETERS(type, name, ...) \
  type name { .structSize = type##_STRUCT_SIZE, __VA_ARGS__ }

namespace gpugap::preload {
namespace {

std::string explain(const char* call, CUptiResult result) {
  if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES) {
    return "this user may not read them. A site allows it with the line 'options nvidia "
           "NVreg_RestrictProfilingToAdminUsers=0' in /etc/modprobe.d, or for chosen jobs; see "
           "NVIDIA's note ERR_NVGPUCTRPERM.";
  }
  if (cuda_function(call) == nullptr) return "the CUPTI in use is older than that of CUDA 12.6.";
  return std::string(call) + " returned " + name_of(result) +
         ". Another rank on this GPU, or a monitor such as DCGM, may be using them.";
}

std::string chip_of_this_context(std::string& chip) {
  GPUGAP_PARAMETERS(CUpti_Profiler_Initialize_Params, begin);
  GPUGAP_TRY(cuptiProfilerInitialize, begin);
  CUdevice device = 0;
  GPUGAP_CUDA(cuCtxGetDevice, &device);
  GPUGAP_PARAMETERS(CUpti_Device_GetChipName_Params, ask,
                    .deviceIndex = static_cast<std::size_t>(device));
  GPUGAP_TRY(cuptiDeviceGetChipName, ask);
  chip = ask.pChipName;
  return "";
}

}  // namespace

struct Profiler::Parts {
  std::string chip;
  CUpti_Profiler_Host_Object* host = nullptr;
  Metrics metrics;
  std::vector<const char*> names;
  std::vector<std::uint8_t> configuration;
  CUpti_RangeProfiler_Object* session = nullptr;
  std::vector<std::uint8_t> data;

  std::string configure(const std::string& for_chip) {
    GPUGAP_PARAMETERS(CUpti_Profiler_Host_Initialize_Params, begin,
                      .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
                      .pChipName = for_chip.c_str());
    GPUGAP_TRY(cuptiProfilerHostInitialize, begin);
    host = begin.pHostObject;
    GPUGAP_PARAMETERS(CUpti_Profiler_Host_GetBaseMetrics_Params, list, .pHostObject = host,
                      .metricType = CUPTI_METRIC_TYPE_COUNTER);
    GPUGAP_TRY(cuptiProfilerHostGetBaseMetrics, list);
    metrics = Metrics(region->settings.flops != 0, region->settings.bytes != 0,
                      {list.ppMetricNames, list.numMetrics});
    names.clear();
    for (const std::string& name : metrics.names()) names.push_back(name.c_str());
    // All in one call: added one by one, the instruction counters all get the first one's value.
    GPUGAP_PARAMETERS(CUpti_Profiler_Host_ConfigAddMetrics_Params, add, .pHostObject = host,
                      .ppMetricNames = names.data(), .numMetrics = names.size());
    GPUGAP_TRY(cuptiProfilerHostConfigAddMetrics, add);
    GPUGAP_PARAMETERS(CUpti_Profiler_Host_GetConfigImageSize_Params, size, .pHostObject = host);
    GPUGAP_TRY(cuptiProfilerHostGetConfigImageSize, size);
    configuration.resize(size.configImageSize);
    GPUGAP_PARAMETERS(CUpti_Profiler_Host_GetConfigImage_Params, image, .pHostObject = host,
                      .configImageSize = configuration.size(),
                      .pConfigImage = configuration.data());
    GPUGAP_TRY(cuptiProfilerHostGetConfigImage, image);
    chip = for_chip;
    return "";
  }

  std::string begin_reading() {
    GPUGAP_PARAMETERS(CUpti_RangeProfiler_GetCounterDataSize_Params, size,
                      .pRangeProfilerObject = session, .pMetricNames = names.data(),
                      .numMetrics = names.size(), .maxNumOfRanges = most_launches,
                      .maxNumRangeTreeNodes = most_launches);
    GPUGAP_TRY(cuptiRangeProfilerGetCounterDataSize, size);
    data.assign(size.counterDataSize, 0);
    GPUGAP_PARAMETERS(CUpti_RangeProfiler_CounterDataImage_Initialize_Params, clear,
                      .pRangeProfilerObject = session, .counterDataSize = data.size(),
                      .pCounterData = data.data());
    GPUGAP_TRY(cuptiRangeProfilerCounterDataImageInitialize, clear);
    GPUGAP_PARAMETERS(CUpti_RangeProfiler_SetConfig_Params, set, .pRangeProfilerObject = session,
                      .configSize = configuration.size(), .pConfig = configuration.data(),
                      .counterDataImageSize = data.size(), .pCounterDataImage = data.data(),
                      .range = CUPTI_AutoRange, .replayMode = CUPTI_KernelReplay,
                      .maxRangesPerPass = most_launches, .numNestingLevels = 1,
                      .minNestingLevel = 1, .targetNestingLevel = 1);
    GPUGAP_TRY(cuptiRangeProfilerSetConfig, set);
    GPUGAP_PARAMETERS(CUpti_RangeProfiler_Start_Params, go, .pRangeProfilerObject = session);
    GPUGAP_TRY(cuptiRangeProfilerStart, go);
    return "";
  }

  std::string end_reading(const std::vector<Row*>& launches) {
    GPUGAP_PARAMETERS(CUpti_RangeProfiler_Stop_Params, stop, .pRangeProfilerObject = session);
    GPUGAP_TRY(cuptiRangeProfilerStop, stop);
    GPUGAP_PARAMETERS(CUpti_RangeProfiler_DecodeData_Params, decode,
                      .pRangeProfilerObject = session);
    GPUGAP_TRY(cuptiRangeProfilerDecodeData, decode);
    GPUGAP_PARAMETERS(CUpti_RangeProfiler_GetCounterDataInfo_Params, count,
                      .pCounterDataImage = data.data(), .counterDataImageSize = data.size());
    GPUGAP_TRY(cuptiRangeProfilerGetCounterDataInfo, count);
    if (count.numTotalRanges != launches.size())
      return "some readings could not be matched to their kernels.";
    std::vector<double> values(names.size());
    for (std::size_t i = 0; i < launches.size(); ++i) {
      GPUGAP_PARAMETERS(CUpti_Profiler_Host_EvaluateToGpuValues_Params, read, .pHostObject = host,
                        .pCounterDataImage = data.data(), .counterDataImageSize = data.size(),
                        .rangeIndex = i, .ppMetricNames = names.data(), .numMetrics = names.size(),
                        .pMetricValues = values.data());
      GPUGAP_TRY(cuptiProfilerHostEvaluateToGpuValues, read);
      metrics.add(values, launches[i]->counters, region->warp_counters[index_of(launches[i])]);
    }
    return "";
  }

  void end_session() const {
    GPUGAP_PARAMETERS(CUpti_RangeProfiler_Disable_Params, end, .pRangeProfilerObject = session);
    GPUGAP_CUDA(cuptiRangeProfilerDisable, &end);
  }
};

std::string Profiler::start(CUcontext context) {
  if (parts_ == nullptr) parts_ = new Parts;
  std::string chip;
  std::string why = chip_of_this_context(chip);
  if (why.empty() && chip != parts_->chip) why = parts_->configure(chip);
  if (!why.empty()) return why;
  GPUGAP_PARAMETERS(CUpti_RangeProfiler_Enable_Params, enable, .ctx = context);
  GPUGAP_TRY(cuptiRangeProfilerEnable, enable);
  parts_->session = enable.pRangeProfilerObject;
  why = parts_->begin_reading();
  if (!why.empty()) parts_->end_session();
  return why;
}

std::string Profiler::finish(const std::vector<Row*>& launches) {
  std::string why = parts_->end_reading(launches);
  parts_->end_session();
  return why;
}

}  // namespace gpugap::preload
