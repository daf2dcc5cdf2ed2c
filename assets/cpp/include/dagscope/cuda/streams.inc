// Streams, events and host functions.

typedef CUstream_st *GPU(Stream_t);
typedef CUevent_st *GPU(Event_t);
typedef void (*GPU(HostFn_t))(void *data);
typedef void (*GPU(StreamCallback_t))(GPU(Stream_t) stream, GPU(Error_t) status, void *data);

constexpr int GPU(StreamNonBlocking) = 1;
constexpr int GPU(EventDefault) = 0, GPU(EventBlockingSync) = 1, GPU(EventDisableTiming) = 2;
constexpr int GPU(EventInterprocess) = 4;
constexpr int GPU(EventRecordDefault) = 0, GPU(EventRecordExternal) = 1;
constexpr int GPU(EventWaitDefault) = 0, GPU(EventWaitExternal) = 1;

CALL(StreamCreate)(GPU(Stream_t) * stream);
CALL(StreamCreateWithFlags)(GPU(Stream_t) * stream, unsigned flags);
CALL(StreamCreateWithPriority)(GPU(Stream_t) * stream, unsigned flags, int priority);
CALL(StreamDestroy)(GPU(Stream_t) stream);
CALL(StreamSynchronize)(GPU(Stream_t) stream);
CALL(StreamQuery)(GPU(Stream_t) stream);
CALL(StreamWaitEvent)(GPU(Stream_t) stream, GPU(Event_t) event, unsigned flags = 0);
CALL(StreamGetFlags)(GPU(Stream_t) stream, unsigned *flags);
CALL(StreamGetPriority)(GPU(Stream_t) stream, int *priority);
CALL(StreamGetDevice)(GPU(Stream_t) stream, int *device);
CALL(StreamGetId)(GPU(Stream_t) stream, unsigned long long *id);
CALL(DeviceGetStreamPriorityRange)(int *least, int *greatest);
CALL(StreamAddCallback)(GPU(Stream_t) stream, GPU(StreamCallback_t) callback, void *data, unsigned flags);
CALL(LaunchHostFunc)(GPU(Stream_t) stream, GPU(HostFn_t) function, void *data);

CALL(EventCreate)(GPU(Event_t) * event);
CALL(EventCreateWithFlags)(GPU(Event_t) * event, unsigned flags);
CALL(EventDestroy)(GPU(Event_t) event);
CALL(EventRecord)(GPU(Event_t) event, GPU(Stream_t) stream = nullptr);
CALL(EventRecordWithFlags)(GPU(Event_t) event, GPU(Stream_t) stream = nullptr, unsigned flags = 0);
CALL(EventQuery)(GPU(Event_t) event);
CALL(EventSynchronize)(GPU(Event_t) event);
CALL(EventElapsedTime)(float *milliseconds, GPU(Event_t) start, GPU(Event_t) end);

inline GPU(Error_t) GPU(EventCreate)(GPU(Event_t) * event, unsigned flags) {
  return GPU(EventCreateWithFlags)(event, flags);
}
