/* MPI 3.1. Only the MPE may call it. As in the machine's library, handles are integers, and the constants
 * that programs print or compare have MPICH's values. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MPI_VERSION 3
#define MPI_SUBVERSION 1

typedef int MPI_Comm, MPI_Group, MPI_Datatype, MPI_Op, MPI_Errhandler, MPI_Info, MPI_Request, MPI_Message,
    MPI_Win, MPI_File, MPI_Fint;
typedef long MPI_Aint;
typedef long long MPI_Offset, MPI_Count;

/* ROMIO's older names. */
#define MPIO_USES_MPI_REQUEST
#define MPIO_Request MPI_Request
#define MPIO_Wait MPI_Wait
#define MPIO_Test MPI_Test

typedef struct MPI_Status {
    int MPI_SOURCE, MPI_TAG, MPI_ERROR;
    int cancelled;
    MPI_Count bytes;
} MPI_Status;

/* ---- Handles. Each has its kind above its number, and a null one is 0. ---- */

#define __MPI_KIND_SHIFT 26
#define __MPI_HANDLE(kind, number) ((kind) << __MPI_KIND_SHIFT | (number))

#define __MPI_COMM 1
#define __MPI_GROUP 2
#define __MPI_TYPE 3
#define __MPI_OP 4
#define __MPI_ERRHANDLER 5
#define __MPI_INFO 6
#define __MPI_REQUEST 7
#define __MPI_MESSAGE 8
#define __MPI_WIN 9
#define __MPI_FILE 10
#define __MPI_KEYVAL 11

#define MPI_COMM_NULL 0
#define MPI_GROUP_NULL 0
#define MPI_DATATYPE_NULL 0
#define MPI_OP_NULL 0
#define MPI_ERRHANDLER_NULL 0
#define MPI_INFO_NULL 0
#define MPI_REQUEST_NULL 0
#define MPI_MESSAGE_NULL 0
#define MPI_WIN_NULL 0
#define MPI_FILE_NULL 0
#define MPI_KEYVAL_INVALID 0

#define MPI_COMM_WORLD __MPI_HANDLE(__MPI_COMM, 1)
#define MPI_COMM_SELF __MPI_HANDLE(__MPI_COMM, 2)
#define MPI_GROUP_EMPTY __MPI_HANDLE(__MPI_GROUP, 1)
#define MPI_ERRORS_ARE_FATAL __MPI_HANDLE(__MPI_ERRHANDLER, 1)
#define MPI_ERRORS_RETURN __MPI_HANDLE(__MPI_ERRHANDLER, 2)
#define MPI_INFO_ENV __MPI_HANDLE(__MPI_INFO, 1)
#define MPI_MESSAGE_NO_PROC __MPI_HANDLE(__MPI_MESSAGE, 1)

#define MPI_CHAR __MPI_HANDLE(__MPI_TYPE, 1)
#define MPI_SIGNED_CHAR __MPI_HANDLE(__MPI_TYPE, 2)
#define MPI_UNSIGNED_CHAR __MPI_HANDLE(__MPI_TYPE, 3)
#define MPI_BYTE __MPI_HANDLE(__MPI_TYPE, 4)
#define MPI_PACKED __MPI_HANDLE(__MPI_TYPE, 5)
#define MPI_WCHAR __MPI_HANDLE(__MPI_TYPE, 6)
#define MPI_SHORT __MPI_HANDLE(__MPI_TYPE, 7)
#define MPI_UNSIGNED_SHORT __MPI_HANDLE(__MPI_TYPE, 8)
#define MPI_INT __MPI_HANDLE(__MPI_TYPE, 9)
#define MPI_UNSIGNED __MPI_HANDLE(__MPI_TYPE, 10)
#define MPI_LONG __MPI_HANDLE(__MPI_TYPE, 11)
#define MPI_UNSIGNED_LONG __MPI_HANDLE(__MPI_TYPE, 12)
#define MPI_LONG_LONG_INT __MPI_HANDLE(__MPI_TYPE, 13)
#define MPI_UNSIGNED_LONG_LONG __MPI_HANDLE(__MPI_TYPE, 14)
#define MPI_FLOAT __MPI_HANDLE(__MPI_TYPE, 15)
#define MPI_DOUBLE __MPI_HANDLE(__MPI_TYPE, 16)
#define MPI_LONG_DOUBLE __MPI_HANDLE(__MPI_TYPE, 17)
#define MPI_C_BOOL __MPI_HANDLE(__MPI_TYPE, 18)
#define MPI_INT8_T __MPI_HANDLE(__MPI_TYPE, 19)
#define MPI_INT16_T __MPI_HANDLE(__MPI_TYPE, 20)
#define MPI_INT32_T __MPI_HANDLE(__MPI_TYPE, 21)
#define MPI_INT64_T __MPI_HANDLE(__MPI_TYPE, 22)
#define MPI_UINT8_T __MPI_HANDLE(__MPI_TYPE, 23)
#define MPI_UINT16_T __MPI_HANDLE(__MPI_TYPE, 24)
#define MPI_UINT32_T __MPI_HANDLE(__MPI_TYPE, 25)
#define MPI_UINT64_T __MPI_HANDLE(__MPI_TYPE, 26)
#define MPI_C_COMPLEX __MPI_HANDLE(__MPI_TYPE, 27)
#define MPI_C_DOUBLE_COMPLEX __MPI_HANDLE(__MPI_TYPE, 28)
#define MPI_C_LONG_DOUBLE_COMPLEX __MPI_HANDLE(__MPI_TYPE, 29)
#define MPI_AINT __MPI_HANDLE(__MPI_TYPE, 30)
#define MPI_OFFSET __MPI_HANDLE(__MPI_TYPE, 31)
#define MPI_COUNT __MPI_HANDLE(__MPI_TYPE, 32)
#define MPI_CXX_BOOL __MPI_HANDLE(__MPI_TYPE, 33)
#define MPI_CXX_FLOAT_COMPLEX __MPI_HANDLE(__MPI_TYPE, 34)
#define MPI_CXX_DOUBLE_COMPLEX __MPI_HANDLE(__MPI_TYPE, 35)
#define MPI_CXX_LONG_DOUBLE_COMPLEX __MPI_HANDLE(__MPI_TYPE, 36)
#define MPI_CHARACTER __MPI_HANDLE(__MPI_TYPE, 37)
#define MPI_LOGICAL __MPI_HANDLE(__MPI_TYPE, 38)
#define MPI_INTEGER __MPI_HANDLE(__MPI_TYPE, 39)
#define MPI_INTEGER1 __MPI_HANDLE(__MPI_TYPE, 40)
#define MPI_INTEGER2 __MPI_HANDLE(__MPI_TYPE, 41)
#define MPI_INTEGER4 __MPI_HANDLE(__MPI_TYPE, 42)
#define MPI_INTEGER8 __MPI_HANDLE(__MPI_TYPE, 43)
#define MPI_REAL __MPI_HANDLE(__MPI_TYPE, 44)
#define MPI_REAL4 __MPI_HANDLE(__MPI_TYPE, 45)
#define MPI_REAL8 __MPI_HANDLE(__MPI_TYPE, 46)
#define MPI_REAL16 __MPI_HANDLE(__MPI_TYPE, 47)
#define MPI_DOUBLE_PRECISION __MPI_HANDLE(__MPI_TYPE, 48)
#define MPI_COMPLEX __MPI_HANDLE(__MPI_TYPE, 49)
#define MPI_DOUBLE_COMPLEX __MPI_HANDLE(__MPI_TYPE, 50)
#define MPI_COMPLEX8 __MPI_HANDLE(__MPI_TYPE, 51)
#define MPI_COMPLEX16 __MPI_HANDLE(__MPI_TYPE, 52)
#define MPI_COMPLEX32 __MPI_HANDLE(__MPI_TYPE, 53)
#define MPI_FLOAT_INT __MPI_HANDLE(__MPI_TYPE, 54)
#define MPI_DOUBLE_INT __MPI_HANDLE(__MPI_TYPE, 55)
#define MPI_LONG_INT __MPI_HANDLE(__MPI_TYPE, 56)
#define MPI_SHORT_INT __MPI_HANDLE(__MPI_TYPE, 57)
#define MPI_2INT __MPI_HANDLE(__MPI_TYPE, 58)
#define MPI_LONG_DOUBLE_INT __MPI_HANDLE(__MPI_TYPE, 59)
#define MPI_2INTEGER __MPI_HANDLE(__MPI_TYPE, 60)
#define MPI_2REAL __MPI_HANDLE(__MPI_TYPE, 61)
#define MPI_2DOUBLE_PRECISION __MPI_HANDLE(__MPI_TYPE, 62)
#define MPI_LB __MPI_HANDLE(__MPI_TYPE, 63)
#define MPI_UB __MPI_HANDLE(__MPI_TYPE, 64)
#define MPI_INTEGER16 __MPI_HANDLE(__MPI_TYPE, 65)
#define MPI_LONG_LONG MPI_LONG_LONG_INT
#define MPI_C_FLOAT_COMPLEX MPI_C_COMPLEX

#define MPI_MAX __MPI_HANDLE(__MPI_OP, 1)
#define MPI_MIN __MPI_HANDLE(__MPI_OP, 2)
#define MPI_SUM __MPI_HANDLE(__MPI_OP, 3)
#define MPI_PROD __MPI_HANDLE(__MPI_OP, 4)
#define MPI_LAND __MPI_HANDLE(__MPI_OP, 5)
#define MPI_LOR __MPI_HANDLE(__MPI_OP, 6)
#define MPI_LXOR __MPI_HANDLE(__MPI_OP, 7)
#define MPI_BAND __MPI_HANDLE(__MPI_OP, 8)
#define MPI_BOR __MPI_HANDLE(__MPI_OP, 9)
#define MPI_BXOR __MPI_HANDLE(__MPI_OP, 10)
#define MPI_MINLOC __MPI_HANDLE(__MPI_OP, 11)
#define MPI_MAXLOC __MPI_HANDLE(__MPI_OP, 12)
#define MPI_REPLACE __MPI_HANDLE(__MPI_OP, 13)
#define MPI_NO_OP __MPI_HANDLE(__MPI_OP, 14)

#define MPI_TAG_UB __MPI_HANDLE(__MPI_KEYVAL, 1)
#define MPI_HOST __MPI_HANDLE(__MPI_KEYVAL, 2)
#define MPI_IO __MPI_HANDLE(__MPI_KEYVAL, 3)
#define MPI_WTIME_IS_GLOBAL __MPI_HANDLE(__MPI_KEYVAL, 4)
#define MPI_UNIVERSE_SIZE __MPI_HANDLE(__MPI_KEYVAL, 5)
#define MPI_LASTUSEDCODE __MPI_HANDLE(__MPI_KEYVAL, 6)
#define MPI_APPNUM __MPI_HANDLE(__MPI_KEYVAL, 7)
#define MPI_WIN_BASE __MPI_HANDLE(__MPI_KEYVAL, 8)
#define MPI_WIN_SIZE __MPI_HANDLE(__MPI_KEYVAL, 9)
#define MPI_WIN_DISP_UNIT __MPI_HANDLE(__MPI_KEYVAL, 10)
#define MPI_WIN_CREATE_FLAVOR __MPI_HANDLE(__MPI_KEYVAL, 11)
#define MPI_WIN_MODEL __MPI_HANDLE(__MPI_KEYVAL, 12)

/* Fortran's handles are the same. */
#define __MPI_SAME(name)                   \
    static __inline__ int name(int handle) \
    {                                      \
        return handle;                     \
    }
#define __MPI_CONVERSIONS(kind)  \
    __MPI_SAME(MPI_##kind##_c2f) \
    __MPI_SAME(MPI_##kind##_f2c) __MPI_SAME(PMPI_##kind##_c2f) __MPI_SAME(PMPI_##kind##_f2c)
__MPI_CONVERSIONS(Comm)
__MPI_CONVERSIONS(Group)
__MPI_CONVERSIONS(Type)
__MPI_CONVERSIONS(Op)
__MPI_CONVERSIONS(Errhandler)
__MPI_CONVERSIONS(Info)
__MPI_CONVERSIONS(Request)
__MPI_CONVERSIONS(Message)
__MPI_CONVERSIONS(Win)
__MPI_CONVERSIONS(File)

/* ---- Constants ---- */

#define MPI_PROC_NULL (-1)
#define MPI_ANY_SOURCE (-2)
#define MPI_ROOT (-3)
#define MPI_ANY_TAG (-1)
#define MPI_UNDEFINED (-32766)

#define MPI_BOTTOM ((void *)0)
#define MPI_IN_PLACE ((void *)-1)
#define MPI_STATUS_IGNORE ((MPI_Status *)0)
#define MPI_STATUSES_IGNORE ((MPI_Status *)0)
#define MPI_UNWEIGHTED ((int *)4)
#define MPI_WEIGHTS_EMPTY ((int *)8)
#define MPI_ERRCODES_IGNORE ((int *)0)
#define MPI_ARGV_NULL ((char **)0)
#define MPI_ARGVS_NULL ((char ***)0)

#define MPI_MAX_PROCESSOR_NAME 128
#define MPI_MAX_LIBRARY_VERSION_STRING 8192
#define MPI_MAX_ERROR_STRING 512
#define MPI_MAX_OBJECT_NAME 128
#define MPI_MAX_PORT_NAME 256
#define MPI_MAX_INFO_KEY 255
#define MPI_MAX_INFO_VAL 1024
#define MPI_MAX_DATAREP_STRING 128
#define MPI_BSEND_OVERHEAD 96

#define MPI_THREAD_SINGLE 0
#define MPI_THREAD_FUNNELED 1
#define MPI_THREAD_SERIALIZED 2
#define MPI_THREAD_MULTIPLE 3

#define MPI_IDENT 0
#define MPI_CONGRUENT 1
#define MPI_SIMILAR 2
#define MPI_UNEQUAL 3
#define MPI_GRAPH 1
#define MPI_CART 2
#define MPI_DIST_GRAPH 3
#define MPI_COMM_TYPE_SHARED 1

#define MPI_COMBINER_NAMED 1
#define MPI_COMBINER_DUP 2
#define MPI_COMBINER_CONTIGUOUS 3
#define MPI_COMBINER_VECTOR 4
#define MPI_COMBINER_HVECTOR_INTEGER 5
#define MPI_COMBINER_HVECTOR 6
#define MPI_COMBINER_INDEXED 7
#define MPI_COMBINER_HINDEXED_INTEGER 8
#define MPI_COMBINER_HINDEXED 9
#define MPI_COMBINER_INDEXED_BLOCK 10
#define MPI_COMBINER_STRUCT_INTEGER 11
#define MPI_COMBINER_STRUCT 12
#define MPI_COMBINER_SUBARRAY 13
#define MPI_COMBINER_DARRAY 14
#define MPI_COMBINER_F90_REAL 15
#define MPI_COMBINER_F90_COMPLEX 16
#define MPI_COMBINER_F90_INTEGER 17
#define MPI_COMBINER_RESIZED 18
#define MPI_COMBINER_HINDEXED_BLOCK 19
#define MPI_TYPECLASS_REAL 1
#define MPI_TYPECLASS_INTEGER 2
#define MPI_TYPECLASS_COMPLEX 3
#define MPI_ORDER_C 56
#define MPI_ORDER_FORTRAN 57
#define MPI_DISTRIBUTE_BLOCK 121
#define MPI_DISTRIBUTE_CYCLIC 122
#define MPI_DISTRIBUTE_NONE 123
#define MPI_DISTRIBUTE_DFLT_DARG (-49767)

#define MPI_LOCK_EXCLUSIVE 234
#define MPI_LOCK_SHARED 235
#define MPI_WIN_FLAVOR_CREATE 1
#define MPI_WIN_FLAVOR_ALLOCATE 2
#define MPI_WIN_FLAVOR_DYNAMIC 3
#define MPI_WIN_FLAVOR_SHARED 4
#define MPI_WIN_SEPARATE 1
#define MPI_WIN_UNIFIED 2

#define MPI_MODE_CREATE 1
#define MPI_MODE_RDONLY 2
#define MPI_MODE_WRONLY 4
#define MPI_MODE_RDWR 8
#define MPI_MODE_DELETE_ON_CLOSE 16
#define MPI_MODE_UNIQUE_OPEN 32
#define MPI_MODE_EXCL 64
#define MPI_MODE_APPEND 128
#define MPI_MODE_SEQUENTIAL 256
#define MPI_MODE_NOCHECK 1024
#define MPI_MODE_NOSTORE 2048
#define MPI_MODE_NOPUT 4096
#define MPI_MODE_NOPRECEDE 8192
#define MPI_MODE_NOSUCCEED 16384
#define MPI_SEEK_SET 600
#define MPI_SEEK_CUR 602
#define MPI_SEEK_END 604
#define MPI_DISPLACEMENT_CURRENT (-54278278)

#define MPI_SUCCESS 0
#define MPI_ERR_BUFFER 1
#define MPI_ERR_COUNT 2
#define MPI_ERR_TYPE 3
#define MPI_ERR_TAG 4
#define MPI_ERR_COMM 5
#define MPI_ERR_RANK 6
#define MPI_ERR_ROOT 7
#define MPI_ERR_GROUP 8
#define MPI_ERR_OP 9
#define MPI_ERR_TOPOLOGY 10
#define MPI_ERR_DIMS 11
#define MPI_ERR_ARG 12
#define MPI_ERR_UNKNOWN 13
#define MPI_ERR_TRUNCATE 14
#define MPI_ERR_OTHER 15
#define MPI_ERR_INTERN 16
#define MPI_ERR_IN_STATUS 17
#define MPI_ERR_PENDING 18
#define MPI_ERR_REQUEST 19
#define MPI_ERR_ACCESS 20
#define MPI_ERR_AMODE 21
#define MPI_ERR_BAD_FILE 22
#define MPI_ERR_CONVERSION 23
#define MPI_ERR_DUP_DATAREP 24
#define MPI_ERR_FILE_EXISTS 25
#define MPI_ERR_FILE_IN_USE 26
#define MPI_ERR_FILE 27
#define MPI_ERR_INFO 28
#define MPI_ERR_INFO_KEY 29
#define MPI_ERR_INFO_VALUE 30
#define MPI_ERR_INFO_NOKEY 31
#define MPI_ERR_IO 32
#define MPI_ERR_NAME 33
#define MPI_ERR_NO_MEM 34
#define MPI_ERR_NOT_SAME 35
#define MPI_ERR_NO_SPACE 36
#define MPI_ERR_NO_SUCH_FILE 37
#define MPI_ERR_PORT 38
#define MPI_ERR_QUOTA 39
#define MPI_ERR_READ_ONLY 40
#define MPI_ERR_SERVICE 41
#define MPI_ERR_SPAWN 42
#define MPI_ERR_UNSUPPORTED_DATAREP 43
#define MPI_ERR_UNSUPPORTED_OPERATION 44
#define MPI_ERR_WIN 45
#define MPI_ERR_BASE 46
#define MPI_ERR_LOCKTYPE 47
#define MPI_ERR_KEYVAL 48
#define MPI_ERR_RMA_CONFLICT 49
#define MPI_ERR_RMA_SYNC 50
#define MPI_ERR_SIZE 51
#define MPI_ERR_DISP 52
#define MPI_ERR_ASSERT 53
#define MPI_ERR_RMA_RANGE 54
#define MPI_ERR_RMA_ATTACH 55
#define MPI_ERR_RMA_SHARED 56
#define MPI_ERR_RMA_FLAVOR 57
#define MPI_ERR_LASTCODE 58

/* ---- The program's own functions ---- */

typedef void MPI_User_function(void *, void *, int *, MPI_Datatype *);
typedef void MPI_Handler_function(MPI_Comm *, int *, ...);
typedef MPI_Handler_function MPI_Comm_errhandler_function, MPI_Win_errhandler_function,
    MPI_File_errhandler_function, MPI_Comm_errhandler_fn, MPI_Win_errhandler_fn, MPI_File_errhandler_fn;
typedef int MPI_Copy_function(MPI_Comm, int, void *, void *, void *, int *);
typedef MPI_Copy_function MPI_Comm_copy_attr_function, MPI_Type_copy_attr_function,
    MPI_Win_copy_attr_function;
typedef int MPI_Delete_function(MPI_Comm, int, void *, void *);
typedef MPI_Delete_function MPI_Comm_delete_attr_function, MPI_Type_delete_attr_function,
    MPI_Win_delete_attr_function;
typedef int MPI_Grequest_query_function(void *, MPI_Status *);
typedef int MPI_Grequest_free_function(void *);
typedef int MPI_Grequest_cancel_function(void *, int);
typedef int MPI_Datarep_conversion_function(void *, MPI_Datatype, int, void *, MPI_Offset, void *);
typedef int MPI_Datarep_extent_function(MPI_Datatype, MPI_Aint *, void *);

#define MPI_NULL_COPY_FN ((MPI_Copy_function *)0)
#define MPI_NULL_DELETE_FN ((MPI_Delete_function *)0)
#define MPI_DUP_FN ((MPI_Copy_function *)1)
#define MPI_COMM_NULL_COPY_FN MPI_NULL_COPY_FN
#define MPI_COMM_NULL_DELETE_FN MPI_NULL_DELETE_FN
#define MPI_COMM_DUP_FN MPI_DUP_FN
#define MPI_TYPE_NULL_COPY_FN MPI_NULL_COPY_FN
#define MPI_TYPE_NULL_DELETE_FN MPI_NULL_DELETE_FN
#define MPI_TYPE_DUP_FN MPI_DUP_FN
#define MPI_WIN_NULL_COPY_FN MPI_NULL_COPY_FN
#define MPI_WIN_NULL_DELETE_FN MPI_NULL_DELETE_FN
#define MPI_WIN_DUP_FN MPI_DUP_FN
#define MPI_CONVERSION_FN_NULL ((MPI_Datarep_conversion_function *)0)

/* ---- Calls. A program that defines one itself, to count it, reaches the library's as PMPI_. ---- */

#define __MPI_CALL(name, parameters) int MPI_##name parameters, PMPI_##name parameters

double MPI_Wtime(void), PMPI_Wtime(void);
double MPI_Wtick(void), PMPI_Wtick(void);
#define MPI_Aint_add(base, bytes) ((MPI_Aint)(base) + (MPI_Aint)(bytes))
#define MPI_Aint_diff(to, from) ((MPI_Aint)(to) - (MPI_Aint)(from))

/* ---- The run ---- */

__MPI_CALL(Init, (int *, char ***));
__MPI_CALL(Init_thread, (int *, char ***, int, int *));
__MPI_CALL(Initialized, (int *));
__MPI_CALL(Finalize, (void));
__MPI_CALL(Finalized, (int *));
__MPI_CALL(Abort, (MPI_Comm, int));
__MPI_CALL(Query_thread, (int *));
__MPI_CALL(Is_thread_main, (int *));
__MPI_CALL(Get_version, (int *, int *));
__MPI_CALL(Get_library_version, (char *, int *));
__MPI_CALL(Get_processor_name, (char *, int *));
__MPI_CALL(Alloc_mem, (MPI_Aint, MPI_Info, void *));
__MPI_CALL(Free_mem, (void *));
__MPI_CALL(Pcontrol, (int, ...));

/* ---- Errors ---- */

__MPI_CALL(Comm_create_errhandler, (MPI_Comm_errhandler_function *, MPI_Errhandler *));
__MPI_CALL(Errhandler_create, (MPI_Comm_errhandler_function *, MPI_Errhandler *));
__MPI_CALL(Comm_set_errhandler, (MPI_Comm, MPI_Errhandler));
__MPI_CALL(Errhandler_set, (MPI_Comm, MPI_Errhandler));
__MPI_CALL(Comm_get_errhandler, (MPI_Comm, MPI_Errhandler *));
__MPI_CALL(Errhandler_get, (MPI_Comm, MPI_Errhandler *));
__MPI_CALL(Comm_call_errhandler, (MPI_Comm, int));
__MPI_CALL(Win_create_errhandler, (MPI_Win_errhandler_function *, MPI_Errhandler *));
__MPI_CALL(Win_set_errhandler, (MPI_Win, MPI_Errhandler));
__MPI_CALL(Win_get_errhandler, (MPI_Win, MPI_Errhandler *));
__MPI_CALL(Win_call_errhandler, (MPI_Win, int));
__MPI_CALL(File_create_errhandler, (MPI_File_errhandler_function *, MPI_Errhandler *));
__MPI_CALL(File_set_errhandler, (MPI_File, MPI_Errhandler));
__MPI_CALL(File_get_errhandler, (MPI_File, MPI_Errhandler *));
__MPI_CALL(File_call_errhandler, (MPI_File, int));
__MPI_CALL(Errhandler_free, (MPI_Errhandler *));
__MPI_CALL(Error_class, (int, int *));
__MPI_CALL(Error_string, (int, char *, int *));
__MPI_CALL(Add_error_class, (int *));
__MPI_CALL(Add_error_code, (int, int *));
__MPI_CALL(Add_error_string, (int, const char *));

/* ---- Messages ---- */

__MPI_CALL(Send, (const void *, int, MPI_Datatype, int, int, MPI_Comm));
__MPI_CALL(Bsend, (const void *, int, MPI_Datatype, int, int, MPI_Comm));
__MPI_CALL(Ssend, (const void *, int, MPI_Datatype, int, int, MPI_Comm));
__MPI_CALL(Rsend, (const void *, int, MPI_Datatype, int, int, MPI_Comm));
__MPI_CALL(Isend, (const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *));
__MPI_CALL(Ibsend, (const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *));
__MPI_CALL(Issend, (const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *));
__MPI_CALL(Irsend, (const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *));
__MPI_CALL(Send_init, (const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *));
__MPI_CALL(Bsend_init, (const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *));
__MPI_CALL(Ssend_init, (const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *));
__MPI_CALL(Rsend_init, (const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *));
__MPI_CALL(Recv, (void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Status *));
__MPI_CALL(Irecv, (void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *));
__MPI_CALL(Recv_init, (void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *));
__MPI_CALL(Sendrecv, (const void *, int, MPI_Datatype, int, int, void *, int, MPI_Datatype, int, int,
                      MPI_Comm, MPI_Status *));
__MPI_CALL(Sendrecv_replace, (void *, int, MPI_Datatype, int, int, int, int, MPI_Comm, MPI_Status *));
__MPI_CALL(Probe, (int, int, MPI_Comm, MPI_Status *));
__MPI_CALL(Iprobe, (int, int, MPI_Comm, int *, MPI_Status *));
__MPI_CALL(Mprobe, (int, int, MPI_Comm, MPI_Message *, MPI_Status *));
__MPI_CALL(Improbe, (int, int, MPI_Comm, int *, MPI_Message *, MPI_Status *));
__MPI_CALL(Mrecv, (void *, int, MPI_Datatype, MPI_Message *, MPI_Status *));
__MPI_CALL(Imrecv, (void *, int, MPI_Datatype, MPI_Message *, MPI_Request *));
__MPI_CALL(Buffer_attach, (void *, int));
__MPI_CALL(Buffer_detach, (void *, int *));

/* ---- Requests and statuses ---- */

__MPI_CALL(Start, (MPI_Request *));
__MPI_CALL(Cancel, (MPI_Request *));
__MPI_CALL(Request_free, (MPI_Request *));
__MPI_CALL(Startall, (int, MPI_Request *));
__MPI_CALL(Wait, (MPI_Request *, MPI_Status *));
__MPI_CALL(Waitall, (int, MPI_Request *, MPI_Status *));
__MPI_CALL(Waitany, (int, MPI_Request *, int *, MPI_Status *));
__MPI_CALL(Waitsome, (int, MPI_Request *, int *, int *, MPI_Status *));
__MPI_CALL(Testsome, (int, MPI_Request *, int *, int *, MPI_Status *));
__MPI_CALL(Test, (MPI_Request *, int *, MPI_Status *));
__MPI_CALL(Testall, (int, MPI_Request *, int *, MPI_Status *));
__MPI_CALL(Testany, (int, MPI_Request *, int *, int *, MPI_Status *));
__MPI_CALL(Request_get_status, (MPI_Request, int *, MPI_Status *));
__MPI_CALL(Grequest_start, (MPI_Grequest_query_function *, MPI_Grequest_free_function *,
                            MPI_Grequest_cancel_function *, void *, MPI_Request *));
__MPI_CALL(Grequest_complete, (MPI_Request));
__MPI_CALL(Test_cancelled, (const MPI_Status *, int *));
__MPI_CALL(Get_count, (const MPI_Status *, MPI_Datatype, int *));
__MPI_CALL(Get_elements, (const MPI_Status *, MPI_Datatype, int *));
__MPI_CALL(Get_elements_x, (const MPI_Status *, MPI_Datatype, MPI_Count *));
__MPI_CALL(Status_set_cancelled, (MPI_Status *, int));
__MPI_CALL(Status_set_elements, (MPI_Status *, MPI_Datatype, int));
__MPI_CALL(Status_set_elements_x, (MPI_Status *, MPI_Datatype, MPI_Count));

/* ---- Datatypes ---- */

__MPI_CALL(Type_contiguous, (int, MPI_Datatype, MPI_Datatype *));
__MPI_CALL(Type_vector, (int, int, int, MPI_Datatype, MPI_Datatype *));
__MPI_CALL(Type_create_hvector, (int, int, MPI_Aint, MPI_Datatype, MPI_Datatype *));
__MPI_CALL(Type_hvector, (int, int, MPI_Aint, MPI_Datatype, MPI_Datatype *));
__MPI_CALL(Type_indexed, (int, const int *, const int *, MPI_Datatype, MPI_Datatype *));
__MPI_CALL(Type_create_hindexed, (int, const int *, const MPI_Aint *, MPI_Datatype, MPI_Datatype *));
__MPI_CALL(Type_hindexed, (int, const int *, const MPI_Aint *, MPI_Datatype, MPI_Datatype *));
__MPI_CALL(Type_create_indexed_block, (int, int, const int *, MPI_Datatype, MPI_Datatype *));
__MPI_CALL(Type_create_hindexed_block, (int, int, const MPI_Aint *, MPI_Datatype, MPI_Datatype *));
__MPI_CALL(Type_create_struct, (int, const int *, const MPI_Aint *, const MPI_Datatype *, MPI_Datatype *));
__MPI_CALL(Type_struct, (int, const int *, const MPI_Aint *, const MPI_Datatype *, MPI_Datatype *));
__MPI_CALL(Type_create_subarray,
           (int, const int *, const int *, const int *, int, MPI_Datatype, MPI_Datatype *));
__MPI_CALL(Type_create_darray, (int, int, int, const int *, const int *, const int *, const int *, int,
                                MPI_Datatype, MPI_Datatype *));
__MPI_CALL(Type_create_resized, (MPI_Datatype, MPI_Aint, MPI_Aint, MPI_Datatype *));
__MPI_CALL(Type_create_f90_integer, (int, MPI_Datatype *));
__MPI_CALL(Type_create_f90_real, (int, int, MPI_Datatype *));
__MPI_CALL(Type_create_f90_complex, (int, int, MPI_Datatype *));
__MPI_CALL(Type_dup, (MPI_Datatype, MPI_Datatype *));
__MPI_CALL(Type_commit, (MPI_Datatype *));
__MPI_CALL(Type_free, (MPI_Datatype *));
__MPI_CALL(Type_size, (MPI_Datatype, int *));
__MPI_CALL(Type_size_x, (MPI_Datatype, MPI_Count *));
__MPI_CALL(Type_get_extent, (MPI_Datatype, MPI_Aint *, MPI_Aint *));
__MPI_CALL(Type_get_true_extent, (MPI_Datatype, MPI_Aint *, MPI_Aint *));
__MPI_CALL(Type_get_extent_x, (MPI_Datatype, MPI_Count *, MPI_Count *));
__MPI_CALL(Type_get_true_extent_x, (MPI_Datatype, MPI_Count *, MPI_Count *));
__MPI_CALL(Type_extent, (MPI_Datatype, MPI_Aint *));
__MPI_CALL(Type_lb, (MPI_Datatype, MPI_Aint *));
__MPI_CALL(Type_ub, (MPI_Datatype, MPI_Aint *));
__MPI_CALL(Type_get_envelope, (MPI_Datatype, int *, int *, int *, int *));
__MPI_CALL(Type_get_contents, (MPI_Datatype, int, int, int, int *, MPI_Aint *, MPI_Datatype *));
__MPI_CALL(Type_match_size, (int, int, MPI_Datatype *));
__MPI_CALL(Get_address, (const void *, MPI_Aint *));
__MPI_CALL(Address, (const void *, MPI_Aint *));
__MPI_CALL(Pack, (const void *, int, MPI_Datatype, void *, int, int *, MPI_Comm));
__MPI_CALL(Unpack, (const void *, int, int *, void *, int, MPI_Datatype, MPI_Comm));
__MPI_CALL(Pack_size, (int, MPI_Datatype, MPI_Comm, int *));
__MPI_CALL(Pack_external, (const char *, const void *, int, MPI_Datatype, void *, MPI_Aint, MPI_Aint *));
__MPI_CALL(Unpack_external, (const char *, const void *, MPI_Aint, MPI_Aint *, void *, int, MPI_Datatype));
__MPI_CALL(Pack_external_size, (const char *, int, MPI_Datatype, MPI_Aint *));

/* ---- Collectives ---- */

__MPI_CALL(Barrier, (MPI_Comm));
__MPI_CALL(Ibarrier, (MPI_Comm, MPI_Request *));
__MPI_CALL(Bcast, (void *, int, MPI_Datatype, int, MPI_Comm));
__MPI_CALL(Ibcast, (void *, int, MPI_Datatype, int, MPI_Comm, MPI_Request *));
__MPI_CALL(Gather, (const void *, int, MPI_Datatype, void *, int, MPI_Datatype, int, MPI_Comm));
__MPI_CALL(Igather,
           (const void *, int, MPI_Datatype, void *, int, MPI_Datatype, int, MPI_Comm, MPI_Request *));
__MPI_CALL(Scatter, (const void *, int, MPI_Datatype, void *, int, MPI_Datatype, int, MPI_Comm));
__MPI_CALL(Iscatter,
           (const void *, int, MPI_Datatype, void *, int, MPI_Datatype, int, MPI_Comm, MPI_Request *));
__MPI_CALL(Gatherv,
           (const void *, int, MPI_Datatype, void *, const int *, const int *, MPI_Datatype, int, MPI_Comm));
__MPI_CALL(Igatherv, (const void *, int, MPI_Datatype, void *, const int *, const int *, MPI_Datatype, int,
                      MPI_Comm, MPI_Request *));
__MPI_CALL(Scatterv,
           (const void *, const int *, const int *, MPI_Datatype, void *, int, MPI_Datatype, int, MPI_Comm));
__MPI_CALL(Iscatterv, (const void *, const int *, const int *, MPI_Datatype, void *, int, MPI_Datatype, int,
                       MPI_Comm, MPI_Request *));
__MPI_CALL(Allgather, (const void *, int, MPI_Datatype, void *, int, MPI_Datatype, MPI_Comm));
__MPI_CALL(Iallgather, (const void *, int, MPI_Datatype, void *, int, MPI_Datatype, MPI_Comm, MPI_Request *));
__MPI_CALL(Alltoall, (const void *, int, MPI_Datatype, void *, int, MPI_Datatype, MPI_Comm));
__MPI_CALL(Ialltoall, (const void *, int, MPI_Datatype, void *, int, MPI_Datatype, MPI_Comm, MPI_Request *));
__MPI_CALL(Neighbor_allgather, (const void *, int, MPI_Datatype, void *, int, MPI_Datatype, MPI_Comm));
__MPI_CALL(Ineighbor_allgather,
           (const void *, int, MPI_Datatype, void *, int, MPI_Datatype, MPI_Comm, MPI_Request *));
__MPI_CALL(Neighbor_alltoall, (const void *, int, MPI_Datatype, void *, int, MPI_Datatype, MPI_Comm));
__MPI_CALL(Ineighbor_alltoall,
           (const void *, int, MPI_Datatype, void *, int, MPI_Datatype, MPI_Comm, MPI_Request *));
__MPI_CALL(Allgatherv,
           (const void *, int, MPI_Datatype, void *, const int *, const int *, MPI_Datatype, MPI_Comm));
__MPI_CALL(Iallgatherv, (const void *, int, MPI_Datatype, void *, const int *, const int *, MPI_Datatype,
                         MPI_Comm, MPI_Request *));
__MPI_CALL(Neighbor_allgatherv,
           (const void *, int, MPI_Datatype, void *, const int *, const int *, MPI_Datatype, MPI_Comm));
__MPI_CALL(Ineighbor_allgatherv, (const void *, int, MPI_Datatype, void *, const int *, const int *,
                                  MPI_Datatype, MPI_Comm, MPI_Request *));
__MPI_CALL(Alltoallv, (const void *, const int *, const int *, MPI_Datatype, void *, const int *, const int *,
                       MPI_Datatype, MPI_Comm));
__MPI_CALL(Ialltoallv, (const void *, const int *, const int *, MPI_Datatype, void *, const int *,
                        const int *, MPI_Datatype, MPI_Comm, MPI_Request *));
__MPI_CALL(Neighbor_alltoallv, (const void *, const int *, const int *, MPI_Datatype, void *, const int *,
                                const int *, MPI_Datatype, MPI_Comm));
__MPI_CALL(Ineighbor_alltoallv, (const void *, const int *, const int *, MPI_Datatype, void *, const int *,
                                 const int *, MPI_Datatype, MPI_Comm, MPI_Request *));
__MPI_CALL(Alltoallw, (const void *, const int *, const int *, const MPI_Datatype *, void *, const int *,
                       const int *, const MPI_Datatype *, MPI_Comm));
__MPI_CALL(Ialltoallw, (const void *, const int *, const int *, const MPI_Datatype *, void *, const int *,
                        const int *, const MPI_Datatype *, MPI_Comm, MPI_Request *));
__MPI_CALL(Neighbor_alltoallw, (const void *, const int *, const MPI_Aint *, const MPI_Datatype *, void *,
                                const int *, const MPI_Aint *, const MPI_Datatype *, MPI_Comm));
__MPI_CALL(Ineighbor_alltoallw,
           (const void *, const int *, const MPI_Aint *, const MPI_Datatype *, void *, const int *,
            const MPI_Aint *, const MPI_Datatype *, MPI_Comm, MPI_Request *));
__MPI_CALL(Reduce, (const void *, void *, int, MPI_Datatype, MPI_Op, int, MPI_Comm));
__MPI_CALL(Ireduce, (const void *, void *, int, MPI_Datatype, MPI_Op, int, MPI_Comm, MPI_Request *));
__MPI_CALL(Allreduce, (const void *, void *, int, MPI_Datatype, MPI_Op, MPI_Comm));
__MPI_CALL(Iallreduce, (const void *, void *, int, MPI_Datatype, MPI_Op, MPI_Comm, MPI_Request *));
__MPI_CALL(Scan, (const void *, void *, int, MPI_Datatype, MPI_Op, MPI_Comm));
__MPI_CALL(Iscan, (const void *, void *, int, MPI_Datatype, MPI_Op, MPI_Comm, MPI_Request *));
__MPI_CALL(Exscan, (const void *, void *, int, MPI_Datatype, MPI_Op, MPI_Comm));
__MPI_CALL(Iexscan, (const void *, void *, int, MPI_Datatype, MPI_Op, MPI_Comm, MPI_Request *));
__MPI_CALL(Reduce_scatter_block, (const void *, void *, int, MPI_Datatype, MPI_Op, MPI_Comm));
__MPI_CALL(Ireduce_scatter_block, (const void *, void *, int, MPI_Datatype, MPI_Op, MPI_Comm, MPI_Request *));
__MPI_CALL(Reduce_scatter, (const void *, void *, const int *, MPI_Datatype, MPI_Op, MPI_Comm));
__MPI_CALL(Ireduce_scatter,
           (const void *, void *, const int *, MPI_Datatype, MPI_Op, MPI_Comm, MPI_Request *));
__MPI_CALL(Reduce_local, (const void *, void *, int, MPI_Datatype, MPI_Op));
__MPI_CALL(Op_create, (MPI_User_function *, int, MPI_Op *));
__MPI_CALL(Op_free, (MPI_Op *));
__MPI_CALL(Op_commutative, (MPI_Op, int *));

/* ---- Groups and communicators ---- */

__MPI_CALL(Group_size, (MPI_Group, int *));
__MPI_CALL(Group_rank, (MPI_Group, int *));
__MPI_CALL(Group_translate_ranks, (MPI_Group, int, const int *, MPI_Group, int *));
__MPI_CALL(Group_compare, (MPI_Group, MPI_Group, int *));
__MPI_CALL(Group_union, (MPI_Group, MPI_Group, MPI_Group *));
__MPI_CALL(Group_intersection, (MPI_Group, MPI_Group, MPI_Group *));
__MPI_CALL(Group_difference, (MPI_Group, MPI_Group, MPI_Group *));
__MPI_CALL(Group_incl, (MPI_Group, int, const int *, MPI_Group *));
__MPI_CALL(Group_excl, (MPI_Group, int, const int *, MPI_Group *));
__MPI_CALL(Group_range_incl, (MPI_Group, int, int[][3], MPI_Group *));
__MPI_CALL(Group_range_excl, (MPI_Group, int, int[][3], MPI_Group *));
__MPI_CALL(Group_free, (MPI_Group *));
__MPI_CALL(Comm_size, (MPI_Comm, int *));
__MPI_CALL(Comm_rank, (MPI_Comm, int *));
__MPI_CALL(Comm_remote_size, (MPI_Comm, int *));
__MPI_CALL(Comm_test_inter, (MPI_Comm, int *));
__MPI_CALL(Comm_group, (MPI_Comm, MPI_Group *));
__MPI_CALL(Comm_remote_group, (MPI_Comm, MPI_Group *));
__MPI_CALL(Comm_compare, (MPI_Comm, MPI_Comm, int *));
__MPI_CALL(Comm_dup, (MPI_Comm, MPI_Comm *));
__MPI_CALL(Comm_idup, (MPI_Comm, MPI_Comm *, MPI_Request *));
__MPI_CALL(Comm_dup_with_info, (MPI_Comm, MPI_Info, MPI_Comm *));
__MPI_CALL(Comm_create, (MPI_Comm, MPI_Group, MPI_Comm *));
__MPI_CALL(Comm_create_group, (MPI_Comm, MPI_Group, int, MPI_Comm *));
__MPI_CALL(Comm_split, (MPI_Comm, int, int, MPI_Comm *));
__MPI_CALL(Comm_split_type, (MPI_Comm, int, int, MPI_Info, MPI_Comm *));
__MPI_CALL(Comm_free, (MPI_Comm *));
__MPI_CALL(Comm_disconnect, (MPI_Comm *));
__MPI_CALL(Comm_get_parent, (MPI_Comm *));
__MPI_CALL(Intercomm_create, (MPI_Comm, int, MPI_Comm, int, int, MPI_Comm *));
__MPI_CALL(Intercomm_merge, (MPI_Comm, int, MPI_Comm *));

/* ---- Topologies ---- */

__MPI_CALL(Dims_create, (int, int, int *));
__MPI_CALL(Cart_create, (MPI_Comm, int, const int *, const int *, int, MPI_Comm *));
__MPI_CALL(Cart_sub, (MPI_Comm, const int *, MPI_Comm *));
__MPI_CALL(Cart_map, (MPI_Comm, int, const int *, const int *, int *));
__MPI_CALL(Graph_map, (MPI_Comm, int, const int *, const int *, int *));
__MPI_CALL(Cartdim_get, (MPI_Comm, int *));
__MPI_CALL(Topo_test, (MPI_Comm, int *));
__MPI_CALL(Cart_get, (MPI_Comm, int, int *, int *, int *));
__MPI_CALL(Cart_rank, (MPI_Comm, const int *, int *));
__MPI_CALL(Cart_coords, (MPI_Comm, int, int, int *));
__MPI_CALL(Cart_shift, (MPI_Comm, int, int, int *, int *));
__MPI_CALL(Graph_create, (MPI_Comm, int, const int *, const int *, int, MPI_Comm *));
__MPI_CALL(Graphdims_get, (MPI_Comm, int *, int *));
__MPI_CALL(Graph_get, (MPI_Comm, int, int, int *, int *));
__MPI_CALL(Graph_neighbors_count, (MPI_Comm, int, int *));
__MPI_CALL(Graph_neighbors, (MPI_Comm, int, int, int *));
__MPI_CALL(Dist_graph_create,
           (MPI_Comm, int, const int *, const int *, const int *, const int *, MPI_Info, int, MPI_Comm *));
__MPI_CALL(Dist_graph_create_adjacent, (MPI_Comm, int, const int *, const int *, int, const int *,
                                        const int *, MPI_Info, int, MPI_Comm *));
__MPI_CALL(Dist_graph_neighbors_count, (MPI_Comm, int *, int *, int *));
__MPI_CALL(Dist_graph_neighbors, (MPI_Comm, int, int *, int *, int, int *, int *));

/* ---- Attributes, names and hints ---- */

__MPI_CALL(Comm_create_keyval,
           (MPI_Comm_copy_attr_function *, MPI_Comm_delete_attr_function *, int *, void *));
__MPI_CALL(Keyval_create, (MPI_Comm_copy_attr_function *, MPI_Comm_delete_attr_function *, int *, void *));
__MPI_CALL(Type_create_keyval,
           (MPI_Type_copy_attr_function *, MPI_Type_delete_attr_function *, int *, void *));
__MPI_CALL(Win_create_keyval, (MPI_Win_copy_attr_function *, MPI_Win_delete_attr_function *, int *, void *));
__MPI_CALL(Comm_free_keyval, (int *));
__MPI_CALL(Type_free_keyval, (int *));
__MPI_CALL(Win_free_keyval, (int *));
__MPI_CALL(Keyval_free, (int *));
__MPI_CALL(Comm_set_attr, (MPI_Comm, int, void *));
__MPI_CALL(Attr_put, (MPI_Comm, int, void *));
__MPI_CALL(Comm_get_attr, (MPI_Comm, int, void *, int *));
__MPI_CALL(Attr_get, (MPI_Comm, int, void *, int *));
__MPI_CALL(Comm_delete_attr, (MPI_Comm, int));
__MPI_CALL(Attr_delete, (MPI_Comm, int));
__MPI_CALL(Type_set_attr, (MPI_Datatype, int, void *));
__MPI_CALL(Type_get_attr, (MPI_Datatype, int, void *, int *));
__MPI_CALL(Type_delete_attr, (MPI_Datatype, int));
__MPI_CALL(Win_set_attr, (MPI_Win, int, void *));
__MPI_CALL(Win_get_attr, (MPI_Win, int, void *, int *));
__MPI_CALL(Win_delete_attr, (MPI_Win, int));
__MPI_CALL(Comm_set_name, (MPI_Comm, const char *));
__MPI_CALL(Comm_get_name, (MPI_Comm, char *, int *));
__MPI_CALL(Type_set_name, (MPI_Datatype, const char *));
__MPI_CALL(Type_get_name, (MPI_Datatype, char *, int *));
__MPI_CALL(Win_set_name, (MPI_Win, const char *));
__MPI_CALL(Win_get_name, (MPI_Win, char *, int *));
__MPI_CALL(Info_create, (MPI_Info *));
__MPI_CALL(Info_free, (MPI_Info *));
__MPI_CALL(Info_dup, (MPI_Info, MPI_Info *));
__MPI_CALL(Info_set, (MPI_Info, const char *, const char *));
__MPI_CALL(Info_delete, (MPI_Info, const char *));
__MPI_CALL(Info_get, (MPI_Info, const char *, int, char *, int *));
__MPI_CALL(Info_get_valuelen, (MPI_Info, const char *, int *, int *));
__MPI_CALL(Info_get_nkeys, (MPI_Info, int *));
__MPI_CALL(Info_get_nthkey, (MPI_Info, int, char *));
__MPI_CALL(Comm_set_info, (MPI_Comm, MPI_Info));
__MPI_CALL(Comm_get_info, (MPI_Comm, MPI_Info *));
__MPI_CALL(Win_set_info, (MPI_Win, MPI_Info));
__MPI_CALL(Win_get_info, (MPI_Win, MPI_Info *));
__MPI_CALL(File_set_info, (MPI_File, MPI_Info));
__MPI_CALL(File_get_info, (MPI_File, MPI_Info *));

/* ---- One-sided calls ---- */

__MPI_CALL(Win_create, (void *, MPI_Aint, int, MPI_Info, MPI_Comm, MPI_Win *));
__MPI_CALL(Win_allocate, (MPI_Aint, int, MPI_Info, MPI_Comm, void *, MPI_Win *));
__MPI_CALL(Win_allocate_shared, (MPI_Aint, int, MPI_Info, MPI_Comm, void *, MPI_Win *));
__MPI_CALL(Win_create_dynamic, (MPI_Info, MPI_Comm, MPI_Win *));
__MPI_CALL(Win_attach, (MPI_Win, void *, MPI_Aint));
__MPI_CALL(Win_detach, (MPI_Win, const void *));
__MPI_CALL(Win_shared_query, (MPI_Win, int, MPI_Aint *, int *, void *));
__MPI_CALL(Win_get_group, (MPI_Win, MPI_Group *));
__MPI_CALL(Win_free, (MPI_Win *));
__MPI_CALL(Win_fence, (int, MPI_Win));
__MPI_CALL(Win_unlock, (int, MPI_Win));
__MPI_CALL(Win_flush, (int, MPI_Win));
__MPI_CALL(Win_flush_local, (int, MPI_Win));
__MPI_CALL(Win_lock_all, (int, MPI_Win));
__MPI_CALL(Win_post, (MPI_Group, int, MPI_Win));
__MPI_CALL(Win_start, (MPI_Group, int, MPI_Win));
__MPI_CALL(Win_complete, (MPI_Win));
__MPI_CALL(Win_wait, (MPI_Win));
__MPI_CALL(Win_unlock_all, (MPI_Win));
__MPI_CALL(Win_flush_all, (MPI_Win));
__MPI_CALL(Win_flush_local_all, (MPI_Win));
__MPI_CALL(Win_sync, (MPI_Win));
__MPI_CALL(Win_test, (MPI_Win, int *));
__MPI_CALL(Win_lock, (int, int, int, MPI_Win));
__MPI_CALL(Put, (const void *, int, MPI_Datatype, int, MPI_Aint, int, MPI_Datatype, MPI_Win));
__MPI_CALL(Rput, (const void *, int, MPI_Datatype, int, MPI_Aint, int, MPI_Datatype, MPI_Win, MPI_Request *));
__MPI_CALL(Get, (void *, int, MPI_Datatype, int, MPI_Aint, int, MPI_Datatype, MPI_Win));
__MPI_CALL(Rget, (void *, int, MPI_Datatype, int, MPI_Aint, int, MPI_Datatype, MPI_Win, MPI_Request *));
__MPI_CALL(Accumulate, (const void *, int, MPI_Datatype, int, MPI_Aint, int, MPI_Datatype, MPI_Op, MPI_Win));
__MPI_CALL(Raccumulate, (const void *, int, MPI_Datatype, int, MPI_Aint, int, MPI_Datatype, MPI_Op, MPI_Win,
                         MPI_Request *));
__MPI_CALL(Get_accumulate, (const void *, int, MPI_Datatype, void *, int, MPI_Datatype, int, MPI_Aint, int,
                            MPI_Datatype, MPI_Op, MPI_Win));
__MPI_CALL(Rget_accumulate, (const void *, int, MPI_Datatype, void *, int, MPI_Datatype, int, MPI_Aint, int,
                             MPI_Datatype, MPI_Op, MPI_Win, MPI_Request *));
__MPI_CALL(Fetch_and_op, (const void *, void *, MPI_Datatype, int, MPI_Aint, MPI_Op, MPI_Win));
__MPI_CALL(Compare_and_swap, (const void *, const void *, void *, MPI_Datatype, int, MPI_Aint, MPI_Win));

/* ---- Files ---- */

__MPI_CALL(File_open, (MPI_Comm, const char *, int, MPI_Info, MPI_File *));
__MPI_CALL(File_close, (MPI_File *));
__MPI_CALL(File_delete, (const char *, MPI_Info));
__MPI_CALL(File_set_size, (MPI_File, MPI_Offset));
__MPI_CALL(File_preallocate, (MPI_File, MPI_Offset));
__MPI_CALL(File_get_size, (MPI_File, MPI_Offset *));
__MPI_CALL(File_get_position, (MPI_File, MPI_Offset *));
__MPI_CALL(File_get_position_shared, (MPI_File, MPI_Offset *));
__MPI_CALL(File_get_group, (MPI_File, MPI_Group *));
__MPI_CALL(File_get_amode, (MPI_File, int *));
__MPI_CALL(File_get_atomicity, (MPI_File, int *));
__MPI_CALL(File_set_atomicity, (MPI_File, int));
__MPI_CALL(File_sync, (MPI_File));
__MPI_CALL(File_set_view, (MPI_File, MPI_Offset, MPI_Datatype, MPI_Datatype, const char *, MPI_Info));
__MPI_CALL(File_get_view, (MPI_File, MPI_Offset *, MPI_Datatype *, MPI_Datatype *, char *));
__MPI_CALL(File_get_type_extent, (MPI_File, MPI_Datatype, MPI_Aint *));
__MPI_CALL(File_seek, (MPI_File, MPI_Offset, int));
__MPI_CALL(File_seek_shared, (MPI_File, MPI_Offset, int));
__MPI_CALL(File_get_byte_offset, (MPI_File, MPI_Offset, MPI_Offset *));
__MPI_CALL(File_read, (MPI_File, void *, int, MPI_Datatype, MPI_Status *));
__MPI_CALL(File_read_all, (MPI_File, void *, int, MPI_Datatype, MPI_Status *));
__MPI_CALL(File_read_shared, (MPI_File, void *, int, MPI_Datatype, MPI_Status *));
__MPI_CALL(File_read_ordered, (MPI_File, void *, int, MPI_Datatype, MPI_Status *));
__MPI_CALL(File_write, (MPI_File, const void *, int, MPI_Datatype, MPI_Status *));
__MPI_CALL(File_write_all, (MPI_File, const void *, int, MPI_Datatype, MPI_Status *));
__MPI_CALL(File_write_shared, (MPI_File, const void *, int, MPI_Datatype, MPI_Status *));
__MPI_CALL(File_write_ordered, (MPI_File, const void *, int, MPI_Datatype, MPI_Status *));
__MPI_CALL(File_read_at, (MPI_File, MPI_Offset, void *, int, MPI_Datatype, MPI_Status *));
__MPI_CALL(File_read_at_all, (MPI_File, MPI_Offset, void *, int, MPI_Datatype, MPI_Status *));
__MPI_CALL(File_write_at, (MPI_File, MPI_Offset, const void *, int, MPI_Datatype, MPI_Status *));
__MPI_CALL(File_write_at_all, (MPI_File, MPI_Offset, const void *, int, MPI_Datatype, MPI_Status *));
__MPI_CALL(File_iread, (MPI_File, void *, int, MPI_Datatype, MPI_Request *));
__MPI_CALL(File_iread_all, (MPI_File, void *, int, MPI_Datatype, MPI_Request *));
__MPI_CALL(File_iread_shared, (MPI_File, void *, int, MPI_Datatype, MPI_Request *));
__MPI_CALL(File_iwrite, (MPI_File, const void *, int, MPI_Datatype, MPI_Request *));
__MPI_CALL(File_iwrite_all, (MPI_File, const void *, int, MPI_Datatype, MPI_Request *));
__MPI_CALL(File_iwrite_shared, (MPI_File, const void *, int, MPI_Datatype, MPI_Request *));
__MPI_CALL(File_iread_at, (MPI_File, MPI_Offset, void *, int, MPI_Datatype, MPI_Request *));
__MPI_CALL(File_iread_at_all, (MPI_File, MPI_Offset, void *, int, MPI_Datatype, MPI_Request *));
__MPI_CALL(File_iwrite_at, (MPI_File, MPI_Offset, const void *, int, MPI_Datatype, MPI_Request *));
__MPI_CALL(File_iwrite_at_all, (MPI_File, MPI_Offset, const void *, int, MPI_Datatype, MPI_Request *));
__MPI_CALL(File_read_all_begin, (MPI_File, void *, int, MPI_Datatype));
__MPI_CALL(File_read_ordered_begin, (MPI_File, void *, int, MPI_Datatype));
__MPI_CALL(File_write_all_begin, (MPI_File, const void *, int, MPI_Datatype));
__MPI_CALL(File_write_ordered_begin, (MPI_File, const void *, int, MPI_Datatype));
__MPI_CALL(File_read_at_all_begin, (MPI_File, MPI_Offset, void *, int, MPI_Datatype));
__MPI_CALL(File_write_at_all_begin, (MPI_File, MPI_Offset, const void *, int, MPI_Datatype));
__MPI_CALL(File_read_all_end, (MPI_File, void *, MPI_Status *));
__MPI_CALL(File_read_at_all_end, (MPI_File, void *, MPI_Status *));
__MPI_CALL(File_read_ordered_end, (MPI_File, void *, MPI_Status *));
__MPI_CALL(File_write_all_end, (MPI_File, const void *, MPI_Status *));
__MPI_CALL(File_write_at_all_end, (MPI_File, const void *, MPI_Status *));
__MPI_CALL(File_write_ordered_end, (MPI_File, const void *, MPI_Status *));

/* ---- These link, and stop the run ---- */

__MPI_CALL(Comm_spawn, (const char *, char **, int, MPI_Info, int, MPI_Comm, MPI_Comm *, int *));
__MPI_CALL(Comm_spawn_multiple,
           (int, char **, char ***, const int *, const MPI_Info *, int, MPI_Comm, MPI_Comm *, int *));
__MPI_CALL(Comm_accept, (const char *, MPI_Info, int, MPI_Comm, MPI_Comm *));
__MPI_CALL(Comm_connect, (const char *, MPI_Info, int, MPI_Comm, MPI_Comm *));
__MPI_CALL(Comm_join, (int, MPI_Comm *));
__MPI_CALL(Open_port, (MPI_Info, char *));
__MPI_CALL(Close_port, (const char *));
__MPI_CALL(Publish_name, (const char *, MPI_Info, const char *));
__MPI_CALL(Unpublish_name, (const char *, MPI_Info, const char *));
__MPI_CALL(Lookup_name, (const char *, MPI_Info, char *));
__MPI_CALL(Status_c2f, (const MPI_Status *, MPI_Fint *));
__MPI_CALL(Status_f2c, (const MPI_Fint *, MPI_Status *));
__MPI_CALL(Register_datarep, (const char *, MPI_Datarep_conversion_function *,
                              MPI_Datarep_conversion_function *, MPI_Datarep_extent_function *, void *));
__MPI_CALL(T_init_thread, (int, int *));
__MPI_CALL(T_finalize, (void));
__MPI_CALL(T_cvar_get_num, (int *));
__MPI_CALL(T_pvar_get_num, (int *));
__MPI_CALL(T_category_get_num, (int *));

#ifdef __cplusplus
}
#endif
