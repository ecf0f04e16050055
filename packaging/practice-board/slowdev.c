// SPDX-License-Identifier: GPL-2.0-or-later
// A bad driver, for emulated boards only. Writing a kind and a number of nanoseconds to
// /sys/module/slowdev/parameters/stall holds the writer's CPU for that long, once:
//
//   kernel-section   with preemption off
//   irqs-off         with interrupts off
//   handler          in the handler of an interrupt, which is a thread where the kernel makes it one
#include <linux/dmi.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irq_work.h>
#include <linux/module.h>

#define LONGEST_STALL_NS (100 * NSEC_PER_MSEC)

static DEFINE_RAW_SPINLOCK(device_lock);
static int device_irq;
static unsigned int handler_ns;

static noinline void slowdev_poll(unsigned int ns) {
    const u64 end = ktime_get_ns() + ns;
    while (ktime_get_ns() < end) {
    }
}

static noinline void slowdev_copy_table(unsigned int ns) {
    preempt_disable();
    slowdev_poll(ns);
    preempt_enable();
}

static noinline void slowdev_reset_chip(unsigned int ns) {
    unsigned long flags;
    raw_spin_lock_irqsave(&device_lock, flags);
    slowdev_poll(ns);
    raw_spin_unlock_irqrestore(&device_lock, flags);
    barrier(); // keeps this function on the stack, where a tail call would not
}

static irqreturn_t slowdev_handler(int irq, void* device) {
    slowdev_poll(READ_ONCE(handler_ns));
    return IRQ_HANDLED;
}

// There is no device, so the CPU interrupts itself and hands that on to the handler.
static void slowdev_raise(struct irq_work* work) {
    generic_handle_irq(device_irq);
}

static struct irq_work raising = IRQ_WORK_INIT_HARD(slowdev_raise);

static int slowdev_write(const char* text, const struct kernel_param* parameter) {
    char kind[16];
    unsigned int ns = 0;
    if (device_irq <= 0 || sscanf(text, "%15s %u", kind, &ns) != 2 || ns > LONGEST_STALL_NS) {
        return -EINVAL;
    }
    if (strcmp(kind, "kernel-section") == 0) {
        slowdev_copy_table(ns);
    } else if (strcmp(kind, "irqs-off") == 0) {
        slowdev_reset_chip(ns);
    } else if (strcmp(kind, "handler") == 0) {
        WRITE_ONCE(handler_ns, ns);
        irq_work_queue(&raising);
    } else {
        return -EINVAL;
    }
    return 0;
}

static const struct kernel_param_ops stall_operations = {.set = slowdev_write};
module_param_cb(stall, &stall_operations, NULL, 0200);

// It has no exit function, so it stays until the board is switched off.
static int __init slowdev_init(void) {
    int irq;
    int error;
    if (!dmi_match(DMI_SYS_VENDOR, "QEMU")) {
        return -ENODEV;
    }
    irq = irq_alloc_desc(NUMA_NO_NODE);
    if (irq < 0) {
        return irq;
    }
    irq_set_chip_and_handler(irq, &dummy_irq_chip, handle_simple_irq);
    irq_clear_status_flags(irq, IRQ_NOREQUEST);
    error = request_irq(irq, slowdev_handler, 0, "slowdev", NULL);
    if (error != 0) {
        irq_free_desc(irq);
        return error;
    }
    device_irq = irq;
    return 0;
}

module_init(slowdev_init);
MODULE_DESCRIPTION("Plants latencies on Latency Lab's emulated boards");
MODULE_LICENSE("GPL");
