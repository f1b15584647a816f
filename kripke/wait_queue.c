/* Tasks wait in a queue with a head, a tail and a count. One is woken at a time, or all in reverse order. */
#include <assert.h>
#include <stdlib.h>

int __VERIFIER_nondet_int(void);

struct waiter { struct waiter *next; };

static struct waiter *first, *last;
static int waiting;

static void wait(void) {
    struct waiter *w = malloc(sizeof *w);
    w->next = NULL;
    *(last ? &last->next : &first) = w;
    last = w;
    waiting++;
}

static void wake_one(void) {
    struct waiter *w = first;
    first = w->next;
    if (w == last) last = NULL;
    free(w);
    waiting--;
}

static void reverse(void) {
    struct waiter *rest = first;
    last = first;
    for (first = NULL; rest;) {
        struct waiter *w = rest;
        rest = w->next;
        w->next = first;
        first = w;
    }
}

int main(void) {
    while (__VERIFIER_nondet_int()) {
        if (waiting == 0 || __VERIFIER_nondet_int())
            SLEEP: wait();
        else
            WAKE: wake_one();
    }
    reverse();
    while (waiting > 0)
        FLUSH: wake_one();
    assert(first == NULL);
    DONE: return 0;
}
