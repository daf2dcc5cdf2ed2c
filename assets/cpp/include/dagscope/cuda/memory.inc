// Allocating, copying, filling and describing memory.

enum GPU(MemcpyKind) : int {
  GPU(MemcpyHostToHost),
  GPU(MemcpyHostToDevice),
  GPU(MemcpyDeviceToHost),
  GPU(MemcpyDeviceToDevice),
  GPU(MemcpyDefault),
};
enum GPU(MemoryType) : int {
  GPU(MemoryTypeUnregistered),
  GPU(MemoryTypeHost),
  GPU(MemoryTypeDevice),
  GPU(MemoryTypeManaged),
};
enum GPU(MemoryAdvise) : int {
  GPU(MemAdviseSetReadMostly) = 1,
  GPU(MemAdviseUnsetReadMostly),
  GPU(MemAdviseSetPreferredLocation),
  GPU(MemAdviseUnsetPreferredLocation),
  GPU(MemAdviseSetAccessedBy),
  GPU(MemAdviseUnsetAccessedBy),
  GPU(MemAdviseSetCoarseGrain) = 100,
  GPU(MemAdviseUnsetCoarseGrain),
};
enum GPU(MemRangeAttribute) : int {
  GPU(MemRangeAttributeReadMostly) = 1,
  GPU(MemRangeAttributePreferredLocation),
  GPU(MemRangeAttributeAccessedBy),
  GPU(MemRangeAttributeLastPrefetchLocation),
};
enum GPU(MemLocationType) : int {
  GPU(MemLocationTypeInvalid),
  GPU(MemLocationTypeDevice),
  GPU(MemLocationTypeHost),
  GPU(MemLocationTypeHostNuma),
  GPU(MemLocationTypeHostNumaCurrent),
};
enum GPU(MemPoolAttr) : int {
  GPU(MemPoolReuseFollowEventDependencies) = 1,
  GPU(MemPoolReuseAllowOpportunistic),
  GPU(MemPoolReuseAllowInternalDependencies),
  GPU(MemPoolAttrReleaseThreshold),
  GPU(MemPoolAttrReservedMemCurrent),
  GPU(MemPoolAttrReservedMemHigh),
  GPU(MemPoolAttrUsedMemCurrent),
  GPU(MemPoolAttrUsedMemHigh),
};
enum GPU(MemAllocationType) : int { GPU(MemAllocationTypeInvalid), GPU(MemAllocationTypePinned) };
enum GPU(MemAllocationHandleType) : int { GPU(MemHandleTypeNone) };

constexpr int GPU(HostAllocDefault) = 0, GPU(HostAllocPortable) = 1, GPU(HostAllocMapped) = 2;
constexpr int GPU(HostAllocWriteCombined) = 4;
constexpr int GPU(HostRegisterDefault) = 0, GPU(HostRegisterPortable) = 1, GPU(HostRegisterMapped) = 2;
constexpr int GPU(HostRegisterIoMemory) = 4, GPU(HostRegisterReadOnly) = 8;
constexpr int GPU(MemAttachGlobal) = 1, GPU(MemAttachHost) = 2, GPU(MemAttachSingle) = 4;

typedef struct CUmemPoolHandle_st *GPU(MemPool_t);
typedef struct GPU(Array) * GPU(Array_t);

// The runtime reads and writes these as lists of 32-bit words.
struct GPU(MemLocation) {
  GPU(MemLocationType) type;
  int id;
};
struct GPU(MemPoolProps) {
  GPU(MemAllocationType) allocType;
  GPU(MemAllocationHandleType) handleTypes;
  GPU(MemLocation) location;
  void *win32SecurityAttributes;
  size_t maxSize;
};
struct EITHER(cudaPointerAttributes, hipPointerAttribute_t) {
  GPU(MemoryType) type;
  int device;
  void *devicePointer, *hostPointer;
  int isManaged;
  unsigned allocationFlags;
};
struct GPU(PitchedPtr) {
  void *ptr;
  size_t pitch, xsize, ysize;
};
struct GPU(Extent) {
  size_t width, height, depth;
};
struct GPU(Pos) {
  size_t x, y, z;
};
struct GPU(Memcpy3DParms) {
  GPU(Array_t) srcArray;
  GPU(Pos) srcPos;
  GPU(PitchedPtr) srcPtr;
  GPU(Array_t) dstArray;
  GPU(Pos) dstPos;
  GPU(PitchedPtr) dstPtr;
  GPU(Extent) extent;
  GPU(MemcpyKind) kind;
};

inline GPU(PitchedPtr) EITHER(make_cudaPitchedPtr, make_hipPitchedPtr)(void *start, size_t pitch, size_t x, size_t y) {
  return {start, pitch, x, y};
}
inline GPU(Extent) EITHER(make_cudaExtent, make_hipExtent)(size_t width, size_t height, size_t depth) {
  return {width, height, depth};
}
inline GPU(Pos) EITHER(make_cudaPos, make_hipPos)(size_t x, size_t y, size_t z) { return {x, y, z}; }

CALL(Malloc)(void **pointer, size_t bytes);
CALL(MallocPitch)(void **pointer, size_t *pitch, size_t width, size_t height);
CALL(Malloc3D)(GPU(PitchedPtr) * pointer, GPU(Extent) extent);
CALL(MallocHost)(void **pointer, size_t bytes);
CALL(HostAlloc)(void **pointer, size_t bytes, unsigned flags = 0);
CALL(MallocManaged)(void **pointer, size_t bytes, unsigned flags = GPU(MemAttachGlobal));
CALL(Free)(void *pointer);
CALL(FreeHost)(void *pointer);
CALL(HostRegister)(void *pointer, size_t bytes, unsigned flags);
CALL(HostUnregister)(void *pointer);
CALL(HostGetDevicePointer)(void **on_device, void *on_host, unsigned flags);
CALL(HostGetFlags)(unsigned *flags, void *pointer);
CALL(MemGetInfo)(size_t *free_bytes, size_t *total_bytes);
CALL(PointerGetAttributes)(EITHER(cudaPointerAttributes, hipPointerAttribute_t) * attributes, const void *pointer);

CALL(MemPrefetchAsync)(const void *pointer, size_t bytes, int device, GPU(Stream_t) stream = nullptr);
CALL(MemAdvise)(const void *pointer, size_t bytes, GPU(MemoryAdvise) advice, int device);
CALL(MemRangeGetAttribute)(void *value, size_t size, GPU(MemRangeAttribute) which, const void *pointer, size_t bytes);
CALL(StreamAttachMemAsync)(GPU(Stream_t) stream, void *pointer, size_t bytes = 0, unsigned flags = 4);

CALL(MallocAsync)(void **pointer, size_t bytes, GPU(Stream_t) stream);
CALL(MallocFromPoolAsync)(void **pointer, size_t bytes, GPU(MemPool_t) pool, GPU(Stream_t) stream);
CALL(FreeAsync)(void *pointer, GPU(Stream_t) stream);
CALL(DeviceGetDefaultMemPool)(GPU(MemPool_t) * pool, int device);
CALL(DeviceGetMemPool)(GPU(MemPool_t) * pool, int device);
CALL(DeviceSetMemPool)(int device, GPU(MemPool_t) pool);
CALL(MemPoolCreate)(GPU(MemPool_t) * pool, const GPU(MemPoolProps) * properties);
CALL(MemPoolDestroy)(GPU(MemPool_t) pool);
CALL(MemPoolSetAttribute)(GPU(MemPool_t) pool, GPU(MemPoolAttr) attribute, void *value);
CALL(MemPoolGetAttribute)(GPU(MemPool_t) pool, GPU(MemPoolAttr) attribute, void *value);
CALL(MemPoolTrimTo)(GPU(MemPool_t) pool, size_t bytes);

CALL(Memcpy)(void *to, const void *from, size_t bytes, GPU(MemcpyKind) kind);
CALL(MemcpyAsync)(void *to, const void *from, size_t bytes, GPU(MemcpyKind) kind, GPU(Stream_t) stream = nullptr);
CALL(MemcpyPeer)(void *to, int to_device, const void *from, int from_device, size_t bytes);
CALL(MemcpyPeerAsync)(void *to, int to_device, const void *from, int from_device, size_t bytes,
                      GPU(Stream_t) stream = nullptr);
CALL(Memcpy2D)(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
               GPU(MemcpyKind) kind);
CALL(Memcpy2DAsync)(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                    GPU(MemcpyKind) kind, GPU(Stream_t) stream = nullptr);
CALL(Memcpy3D)(const GPU(Memcpy3DParms) * copy);
CALL(Memcpy3DAsync)(const GPU(Memcpy3DParms) * copy, GPU(Stream_t) stream = nullptr);
CALL(Memset)(void *pointer, int value, size_t bytes);
CALL(MemsetAsync)(void *pointer, int value, size_t bytes, GPU(Stream_t) stream = nullptr);
CALL(Memset2D)(void *pointer, size_t pitch, int value, size_t width, size_t height);
CALL(Memset2DAsync)(void *pointer, size_t pitch, int value, size_t width, size_t height,
                    GPU(Stream_t) stream = nullptr);
CALL(Memset3D)(GPU(PitchedPtr) pointer, int value, GPU(Extent) extent);
CALL(Memset3DAsync)(GPU(PitchedPtr) pointer, int value, GPU(Extent) extent, GPU(Stream_t) stream = nullptr);

CALL(GetSymbolAddress)(void **pointer, const void *symbol);
CALL(GetSymbolSize)(size_t *bytes, const void *symbol);
CALL(MemcpyToSymbol)(const void *symbol, const void *from, size_t bytes, size_t offset = 0,
                     GPU(MemcpyKind) kind = GPU(MemcpyHostToDevice));
CALL(MemcpyFromSymbol)(void *to, const void *symbol, size_t bytes, size_t offset = 0,
                       GPU(MemcpyKind) kind = GPU(MemcpyDeviceToHost));
CALL(MemcpyToSymbolAsync)(const void *symbol, const void *from, size_t bytes, size_t offset = 0,
                          GPU(MemcpyKind) kind = GPU(MemcpyHostToDevice), GPU(Stream_t) stream = nullptr);
CALL(MemcpyFromSymbolAsync)(void *to, const void *symbol, size_t bytes, size_t offset = 0,
                            GPU(MemcpyKind) kind = GPU(MemcpyDeviceToHost), GPU(Stream_t) stream = nullptr);

// The forms that take a typed pointer, or a variable itself.
template <class T> GPU(Error_t) GPU(Malloc)(T **pointer, size_t bytes) { return GPU(Malloc)((void **)pointer, bytes); }
template <class T> GPU(Error_t) GPU(MallocPitch)(T **pointer, size_t *pitch, size_t width, size_t height) {
  return GPU(MallocPitch)((void **)pointer, pitch, width, height);
}
template <class T> GPU(Error_t) GPU(HostAlloc)(T **pointer, size_t bytes, unsigned flags = 0) {
  return GPU(HostAlloc)((void **)pointer, bytes, flags);
}
template <class T> GPU(Error_t) GPU(MallocHost)(T **pointer, size_t bytes, unsigned flags = 0) {
  return flags ? GPU(HostAlloc)((void **)pointer, bytes, flags) : GPU(MallocHost)((void **)pointer, bytes);
}
template <class T> GPU(Error_t) GPU(MallocManaged)(T **pointer, size_t bytes, unsigned flags = GPU(MemAttachGlobal)) {
  return GPU(MallocManaged)((void **)pointer, bytes, flags);
}
template <class T> GPU(Error_t) GPU(HostGetDevicePointer)(T **on_device, void *on_host, unsigned flags) {
  return GPU(HostGetDevicePointer)((void **)on_device, on_host, flags);
}
template <class T> GPU(Error_t) GPU(MallocAsync)(T **pointer, size_t bytes, GPU(Stream_t) stream) {
  return GPU(MallocAsync)((void **)pointer, bytes, stream);
}
template <class T>
GPU(Error_t)
GPU(MallocFromPoolAsync)(T **pointer, size_t bytes, GPU(MemPool_t) pool, GPU(Stream_t) stream) {
  return GPU(MallocFromPoolAsync)((void **)pointer, bytes, pool, stream);
}
template <class T> GPU(Error_t) GPU(MallocAsync)(T **pointer, size_t bytes, GPU(MemPool_t) pool, GPU(Stream_t) stream) {
  return GPU(MallocFromPoolAsync)((void **)pointer, bytes, pool, stream);
}
template <class T> GPU(Error_t) GPU(GetSymbolAddress)(void **pointer, const T &symbol) {
  return GPU(GetSymbolAddress)(pointer, (const void *)&symbol);
}
template <class T> GPU(Error_t) GPU(GetSymbolSize)(size_t *bytes, const T &symbol) {
  return GPU(GetSymbolSize)(bytes, (const void *)&symbol);
}
template <class T>
GPU(Error_t)
GPU(MemcpyToSymbol)(const T &symbol, const void *from, size_t bytes, size_t offset = 0,
                    GPU(MemcpyKind) kind = GPU(MemcpyHostToDevice)) {
  return GPU(MemcpyToSymbol)((const void *)&symbol, from, bytes, offset, kind);
}
template <class T>
GPU(Error_t)
GPU(MemcpyFromSymbol)(void *to, const T &symbol, size_t bytes, size_t offset = 0,
                      GPU(MemcpyKind) kind = GPU(MemcpyDeviceToHost)) {
  return GPU(MemcpyFromSymbol)(to, (const void *)&symbol, bytes, offset, kind);
}
template <class T>
GPU(Error_t)
GPU(MemcpyToSymbolAsync)(const T &symbol, const void *from, size_t bytes, size_t offset = 0,
                         GPU(MemcpyKind) kind = GPU(MemcpyHostToDevice), GPU(Stream_t) stream = nullptr) {
  return GPU(MemcpyToSymbolAsync)((const void *)&symbol, from, bytes, offset, kind, stream);
}
template <class T>
GPU(Error_t)
GPU(MemcpyFromSymbolAsync)(void *to, const T &symbol, size_t bytes, size_t offset = 0,
                           GPU(MemcpyKind) kind = GPU(MemcpyDeviceToHost), GPU(Stream_t) stream = nullptr) {
  return GPU(MemcpyFromSymbolAsync)(to, (const void *)&symbol, bytes, offset, kind, stream);
}

// CUDA 13 names a place with a `MemLocation`, and earlier versions with a device's number.
inline int EITHER(__cuda_device_of, __hip_device_of)(GPU(MemLocation) place) {
  if (place.type == GPU(MemLocationTypeInvalid)) return GPU(InvalidDeviceId);
  return place.type == GPU(MemLocationTypeDevice) ? place.id : GPU(CpuDeviceId);
}
inline GPU(Error_t) GPU(MemPrefetchAsync)(const void *pointer, size_t bytes, GPU(MemLocation) place, unsigned,
                                          GPU(Stream_t) stream = nullptr) {
  return GPU(MemPrefetchAsync)(pointer, bytes, EITHER(__cuda_device_of, __hip_device_of)(place), stream);
}
inline GPU(Error_t)
    GPU(MemAdvise)(const void *pointer, size_t bytes, GPU(MemoryAdvise) advice, GPU(MemLocation) place) {
  return GPU(MemAdvise)(pointer, bytes, advice, EITHER(__cuda_device_of, __hip_device_of)(place));
}
