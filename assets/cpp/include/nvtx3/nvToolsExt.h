// NVTX's ranges and marks. The timeline shows their text, and not their colours, categories or payloads.
#pragma once

#include <dagscope/cuda/ranges.h>
#include <stdint.h>

#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

typedef uint64_t nvtxRangeId_t;
enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB };
enum nvtxMessageType_t { NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII };
enum nvtxPayloadType_t {
  NVTX_PAYLOAD_UNKNOWN,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
  NVTX_PAYLOAD_TYPE_INT64,
  NVTX_PAYLOAD_TYPE_DOUBLE,
};

struct nvtxEventAttributes_t {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType;
  union {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
  } payload;
  int32_t messageType;
  union {
    const char *ascii;
  } message;
};

inline const char *__nvtx_text(const nvtxEventAttributes_t *event) {
  return event->messageType == NVTX_MESSAGE_TYPE_ASCII ? event->message.ascii : nullptr;
}

inline int nvtxRangePushA(const char *name) { return __dagscope_range_push(name); }
inline int nvtxRangePush(const char *name) { return __dagscope_range_push(name); }
inline int nvtxRangePushEx(const nvtxEventAttributes_t *event) { return __dagscope_range_push(__nvtx_text(event)); }
inline int nvtxRangePop() { return __dagscope_range_pop(); }
inline nvtxRangeId_t nvtxRangeStartA(const char *name) { return __dagscope_range_start(name); }
inline nvtxRangeId_t nvtxRangeStart(const char *name) { return __dagscope_range_start(name); }
inline nvtxRangeId_t nvtxRangeStartEx(const nvtxEventAttributes_t *event) {
  return __dagscope_range_start(__nvtx_text(event));
}
inline void nvtxRangeEnd(nvtxRangeId_t range) { __dagscope_range_end((unsigned)range); }
inline void nvtxMarkA(const char *name) { __dagscope_range_mark(name); }
inline void nvtxMark(const char *name) { __dagscope_range_mark(name); }
inline void nvtxMarkEx(const nvtxEventAttributes_t *event) { __dagscope_range_mark(__nvtx_text(event)); }

// The timeline names streams after their variables and threads by number, so these change nothing.
inline void nvtxNameOsThreadA(uint32_t, const char *) {}
inline void nvtxNameOsThread(uint32_t, const char *) {}
inline void nvtxNameCategoryA(uint32_t, const char *) {}
inline void nvtxNameCategory(uint32_t, const char *) {}
inline void nvtxNameCudaDeviceA(int, const char *) {}
inline void nvtxNameCudaDevice(int, const char *) {}
inline void nvtxNameCudaStreamA(struct CUstream_st *, const char *) {}
inline void nvtxNameCudaStream(struct CUstream_st *, const char *) {}
inline void nvtxNameCudaEventA(struct CUevent_st *, const char *) {}
inline void nvtxNameCudaEvent(struct CUevent_st *, const char *) {}
