// For a page whose work is not yet done.

setTimeout(() => location.reload(), 3000);
