// As much of Unity's NativeArray as the sample and the manual use.
#pragma warning disable IDE0161 // Unity has C# 9.
using System;
using System.Runtime.InteropServices;

namespace Unity.Collections
{
    public enum Allocator
    {
        Persistent,
    }

    public readonly unsafe struct NativeArray<T> : IDisposable
        where T : unmanaged
    {
        private readonly IntPtr _start;
        private readonly int _length;

        public NativeArray(int length, Allocator allocator)
        {
            _start = Marshal.AllocHGlobal(length * sizeof(T));
            _length = length;
            _ = allocator;
        }

        private NativeArray(IntPtr start, int length)
        {
            _start = start;
            _length = length;
        }

        public T this[int index]
        {
            get => AsSpan()[index];
            set => AsSpan()[index] = value;
        }

        public Span<T> AsSpan() => new((void*)_start, _length);

        public ReadOnlySpan<T> AsReadOnlySpan() => AsSpan();

        public NativeArray<TOther> Reinterpret<TOther>()
            where TOther : unmanaged => new(_start, _length * sizeof(T) / sizeof(TOther));

        public void Dispose() => Marshal.FreeHGlobal(_start);
    }
}
