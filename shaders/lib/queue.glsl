// Work queues. Including this file gives a kernel the port `queue`, for the output of a `queue`
// node, and the functions below under the names kw_queue_push, kw_queue_pop and so on.
// KW_QUEUE_PORT(jobs) declares another port, with jobs_push, jobs_pop and the rest. Define
// KW_NO_QUEUE_PORT ahead of the include to have only such ports.
//
// A port holds several queues of ints, and `number` picks one. -1 marks an empty slot, and is no
// item. What does not fit is dropped, counted and warned of; a number that names no queue is an
// error. In one launch, a queue is only pushed to, only popped, or only read and taken from, since
// nothing orders one workgroup against another. Each queue of a port may have another use.
//
// The layout is private, and kernel/queue.py has the same: a record for the whole buffer, one for
// each queue, and then the slots. queue/settle.comp tidies the records after each launch.

// A cache line each, so that atomics on one queue do not wait for those on another.
#define KW_QUEUE_RECORD 32
#define KW_QUEUE_CAPACITY 0
#define KW_QUEUE_COUNT 1
#define KW_QUEUE_STRAYS 2
#define KW_QUEUE_LENGTH(number) (KW_QUEUE_RECORD * ((number) + 1))
#define KW_QUEUE_DROPPED(number) (KW_QUEUE_LENGTH(number) + 1)
#define KW_QUEUE_NEWLY_DROPPED(number) (KW_QUEUE_LENGTH(number) + 2)
#define KW_QUEUE_EMPTIED(number) (KW_QUEUE_LENGTH(number) + 3)
#define KW_QUEUE_SLOT(words, number, slot)                                                        \
    (KW_QUEUE_LENGTH(words[KW_QUEUE_COUNT]) + (number) * words[KW_QUEUE_CAPACITY] + (slot))

// A workgroup pools its pushes to the first so many queues. Later ones cost an atomic an item.
#define KW_QUEUE_POOLED 64
#define KW_QUEUE_THREADS int(gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z)
shared int kw_queue_tickets[KW_QUEUE_POOLED];
shared int kw_queue_offsets[KW_QUEUE_POOLED];

// int count()                    How many queues the port has.
// int capacity()                 How many slots each has.
// int length(number)             How many of them are in use, from slot 0 on.
// int read(number, slot)         The item in a slot, or -1 for one that is empty or out of range.
//                                A thread's own slot is int(gl_GlobalInvocationID.x).
#define KW_QUEUE_READING(port, words)                                                             \
    int port##_count() { return words[KW_QUEUE_COUNT]; }                                          \
    int port##_capacity() { return words[KW_QUEUE_CAPACITY]; }                                    \
    bool port##_has(int number, int slot) {                                                       \
        return uint(number) < uint(port##_count()) && uint(slot) < uint(port##_capacity());       \
    }                                                                                             \
    int port##_length(int number) {                                                               \
        if (!port##_has(number, 0)) return 0;                                                     \
        return clamp(words[KW_QUEUE_LENGTH(number)], 0, port##_capacity());                       \
    }                                                                                             \
    int port##_read(int number, int slot) {                                                       \
        return port##_has(number, slot) ? words[KW_QUEUE_SLOT(words, number, slot)] : -1;         \
    }

// int take(number, slot)         Like read, and empties the slot. The length becomes 0 after the
//                                launch that takes the last item; until then the gaps read as -1.
// int pop(number)                Removes the last slot and gives its item, or -1 if there is none.
#define KW_QUEUE_TAKING(port, words)                                                              \
    bool port##_exists(int number) {                                                              \
        if (uint(number) < uint(port##_count())) return true;                                     \
        words[KW_QUEUE_STRAYS] = 1;                                                               \
        return false;                                                                             \
    }                                                                                             \
    int port##_take(int number, int slot) {                                                       \
        if (!port##_exists(number) || !port##_has(number, slot)) return -1;                       \
        int item = atomicExchange(words[KW_QUEUE_SLOT(words, number, slot)], -1);                 \
        if (item != -1) atomicAdd(words[KW_QUEUE_EMPTIED(number)], 1);                            \
        return item;                                                                              \
    }                                                                                             \
    int port##_pop(int number) {                                                                  \
        if (!port##_exists(number)) return -1;                                                    \
        int slot = atomicAdd(words[KW_QUEUE_LENGTH(number)], -1) - 1;                             \
        if (!port##_has(number, slot)) {                                                          \
            atomicMax(words[KW_QUEUE_LENGTH(number)], 0);                                         \
            return -1;                                                                            \
        }                                                                                         \
        int item = atomicExchange(words[KW_QUEUE_SLOT(words, number, slot)], -1);                 \
        if (item == -1) atomicAdd(words[KW_QUEUE_EMPTIED(number)], -1);                           \
        return item;                                                                              \
    }

// bool push(number, item)        Appends an item with one global atomic. False if it did not go in.
// int claim(number, amount)      Appends so many slots and gives the first. Those past the capacity
//                                count as dropped. Write each of the others.
// bool write(number, slot, item) Fills a claimed slot. False if it lies past the capacity.
#define KW_QUEUE_PUSHING(port, words)                                                             \
    int port##_claim(int number, int amount) {                                                    \
        int capacity = port##_capacity();                                                         \
        if (amount <= 0 || !port##_exists(number)) return capacity;                               \
        int first = clamp(atomicAdd(words[KW_QUEUE_LENGTH(number)], amount), 0, capacity);        \
        if (amount > capacity - first) {                                                          \
            atomicAdd(words[KW_QUEUE_NEWLY_DROPPED(number)], amount - (capacity - first));        \
            atomicMin(words[KW_QUEUE_LENGTH(number)], capacity);                                  \
        }                                                                                         \
        return first;                                                                             \
    }                                                                                             \
    bool port##_write(int number, int slot, int item) {                                           \
        if (!port##_has(number, slot)) return false;                                              \
        words[KW_QUEUE_SLOT(words, number, slot)] = item;                                         \
        if (item == -1) atomicAdd(words[KW_QUEUE_EMPTIED(number)], 1);                            \
        return true;                                                                              \
    }                                                                                             \
    bool port##_push(int number, int item) {                                                      \
        return item != -1 && port##_write(number, port##_claim(number, 1), item);                 \
    }

// bool push_group(number, flag, item)
//                                Appends the item of each thread whose flag is true, with one
//                                global atomic for each queue that the workgroup names.
// Its steps, in their order, for a thread that has several items:
// void begin()                   Starts a round.
// int ticket(number)             A place among the workgroup's items for that queue.
// void reserve()                 Claims the slots for all tickets.
// int offset(number)             The first of the workgroup's slots in that queue.
// int slot(number, ticket)       The slot to write, or -1 if the item is dropped.
//
// push_group, begin and reserve hold barriers: every thread of the workgroup must call them.
#define KW_QUEUE_POOLING(port)                                                                    \
    void port##_begin() {                                                                         \
        for (int n = int(gl_LocalInvocationIndex); n < KW_QUEUE_POOLED; n += KW_QUEUE_THREADS) {  \
            kw_queue_tickets[n] = 0;                                                              \
        }                                                                                         \
        memoryBarrierShared();                                                                    \
        barrier();                                                                                \
    }                                                                                             \
    int port##_ticket(int number) {                                                               \
        if (uint(number) >= uint(KW_QUEUE_POOLED)) return port##_claim(number, 1);                \
        return atomicAdd(kw_queue_tickets[number], 1);                                            \
    }                                                                                             \
    void port##_reserve() {                                                                       \
        memoryBarrierShared();                                                                    \
        barrier();                                                                                \
        for (int n = int(gl_LocalInvocationIndex); n < KW_QUEUE_POOLED; n += KW_QUEUE_THREADS) {  \
            kw_queue_offsets[n] = port##_claim(n, kw_queue_tickets[n]);                           \
        }                                                                                         \
        memoryBarrierShared();                                                                    \
        barrier();                                                                                \
    }                                                                                             \
    int port##_offset(int number) {                                                               \
        return uint(number) < uint(KW_QUEUE_POOLED) ? kw_queue_offsets[number] : 0;               \
    }                                                                                             \
    int port##_slot(int number, int ticket) {                                                     \
        int slot = port##_offset(number) + ticket;                                                \
        return ticket >= 0 && port##_has(number, slot) ? slot : -1;                               \
    }                                                                                             \
    bool port##_push_group(int number, bool flag, int item) {                                     \
        port##_begin();                                                                           \
        int ticket = flag && item != -1 ? port##_ticket(number) : -1;                             \
        port##_reserve();                                                                         \
        return port##_write(number, port##_slot(number, ticket), item);                           \
    }

// All of the functions, over an array of ints that is declared elsewhere.
#define KW_QUEUE_FUNCTIONS(port, words)                                                           \
    KW_QUEUE_READING(port, words)                                                                 \
    KW_QUEUE_TAKING(port, words)                                                                  \
    KW_QUEUE_PUSHING(port, words)                                                                 \
    KW_QUEUE_POOLING(port)

#define KW_QUEUE_PORT(name)                                                                       \
    layout(std430) buffer KwQueue_##name { int name[]; };                                         \
    KW_QUEUE_FUNCTIONS(name, name)

#ifndef KW_NO_QUEUE_PORT
layout(std430) buffer KwQueue { int queue[]; };
KW_QUEUE_FUNCTIONS(kw_queue, queue)
#endif
